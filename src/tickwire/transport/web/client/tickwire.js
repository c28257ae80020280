// The tickwire browser client, built from clients/js. MIT licence.
var _=class extends Error{name="TickwireError"},v=class extends _{name="FieldError"},L=class extends _{name="LimitError"},p=class extends _{name="UsageError"},m=class extends _{name="\
ProtocolError"},H=class extends _{name="Refused"},ft=class extends _{name="RequestFailed"};var yt=s=>`drawn ${s}`,_t=class{constructor(t){this.report=t}report;#t=new Map;add(t,e){return this.#t.set(t,[...this.#t.get(t)??[],e]),()=>{this.#t.set(t,this.#t.
get(t)?.filter(n=>n!==e)??[])}}has(t){return!!this.#t.get(t)?.length}emit(t,...e){for(let n of this.#t.get(t)??[])this.guard(()=>n(...e))}clear(){this.#t.clear()}guard(t){
try{t()}catch(e){this.report(e)}}};function nn(s,t){let e=new WebSocket(s),n=setTimeout(()=>e.close(),5e3);e.binaryType="arraybuffer",e.onmessage=({data:r})=>t.received(new Uint8Array(r)),e.onclose=
({code:r})=>{clearTimeout(n),t.lost(`the WebSocket to ${s} closed with code ${r}`)},e.onopen=()=>{clearTimeout(n),t.opened({transport:"websocket",reliable:!0,send(r){
e.readyState===e.OPEN&&e.bufferedAmount<1048576&&e.send(r)},close:()=>e.close()})}}var tt=new TextEncoder,bt=new TextDecoder("utf-8",{ignoreBOM:!0});function Lt(s){return Uint8Array.from(s.match(/../g)??[],t=>Number.parseInt(t,16))}function Dt(s,t){
return t.every((e,n)=>s[n]===e)}function et(s){return new DataView(s.buffer,s.byteOffset,s.length)}var E=class{length=0;#t=new Uint8Array(64);#e(t){if(this.length+
t>this.#t.length){let e=new Uint8Array(Math.max(2*this.#t.length,this.length+t));e.set(this.#t),this.#t=e}return this.length+=t,this.length-t}byte(t){let e=this.#e(
1);return this.#t[e]=t,this}bytes(t){let e=this.#e(t.length);return this.#t.set(t,e),this}view(t){let e=this.#e(t);return new DataView(this.#t.buffer,e,t)}varint(t){
let e=t;for(;e>=128;e=Math.floor(e/128))this.byte(e%128+128);return this.byte(e)}sized(t){return this.varint(t.length).bytes(t)}finish(){return this.#t.subarray(
0,this.length)}},N=class{constructor(t,e=0){this.data=t;this.position=e}data;position;get left(){return this.data.length-this.position}byte(){if(this.left<1)throw new m(
"sent a frame that is cut short");return this.data[this.position++]}take(t){if(t>this.left)throw new m("sent a frame that is cut short");return this.position+=t,
this.data.subarray(this.position-t,this.position)}varint(){let t=0;for(let e=0;e<56;e+=7){let n=this.byte();if(t+=(n&127)*2**e,n<128)return t}throw new m("sent \
a number longer than 8 bytes")}sized(){return this.take(this.varint())}};var er=2500,nr=100,wt=256;async function sn(s,t){if(typeof WebTransport>"u")throw new Error("there is no WebTransport here; it needs a recent browser, and a pag\
e from https or localhost");let[e,n]=s.replace(/^wt:/,"https:").split("#key="),r=new WebTransport(e,n?{serverCertificateHashes:[{algorithm:"sha-256",value:Lt(n)}]}:
{}),i=r.closed.then(()=>"the WebTransport session was closed",String),o=setTimeout(()=>r.close(),er);await r.ready.finally(()=>clearTimeout(o));let a=Object.assign(
r.datagrams,{incomingHighWaterMark:wt,incomingMaxBufferedDatagrams:wt,outgoingHighWaterMark:wt,outgoingMaxBufferedDatagrams:wt}),l=(a.createWritable?.()??a.writable).
getWriter();t.opened({transport:"webtransport",reliable:!1,send(h){(l.desiredSize??-1/0)>-wt&&l.write(h).catch(rn)},close:()=>{setTimeout(()=>r.close(),nr)}});let c=rr(
a.readable.getReader(),t).catch(rn);Promise.all([i,c]).then(([h])=>t.lost(h))}async function rr(s,t){for(let e=await s.read();!e.done;e=await s.read())t.received(
e.value)}function rn(){}var ir=2e3,on=["auto","webtransport","websocket"],sr=/^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;function an({url:s=globalThis.location?.origin,transport:t="\
auto",token:e,options:n}){if(!on.includes(t))throw new p(`transport is one of ${on}, not ${t}`);if(!/^(https?|wss?|wt):\/\/[^/]/.test(s))throw new p(`url must s\
tart with http://, https://, ws://, wss:// or wt://, not ${s}`);let r=s.startsWith("wt:")?s:null,i=new URL(s.replace(/^ws/,"http").replace(/#.*/,"")),o=/^(https|wss|wt):/.
test(s)||sr.test(i.hostname)||s.endsWith("#key=any"),a=e?"the token":n?.reservation?"the reservation's ticket":"";if(a&&!o)throw new p(`${i.origin} does not pro\
ve who it is, so anyone on the way could take ${a}; use https:// or wss://, which have TLS, or end the url in #key=any to accept whoever answers`);let l=t!=="we\
btransport"&&!r,c=!1;async function h(d){let{webtransport:u,refusal:f}=r?{webtransport:r,refusal:""}:await or(i);if(f)return d.lost(f,!0);if(!l||u&&t==="auto"&&
!c)try{if(!u)throw new Error(`${i} offers no WebTransport`);return c=!0,await sn(u,{...d,received(b){c=!1,d.received(b)}})}catch(b){if(!l)throw b}nn(i.href.replace(
/^http/,"ws"),d)}return d=>{h(d).catch(u=>d.lost(String(u)))}}async function or(s){try{let t=`${s.origin}${s.pathname.replace(/\/$/,"")}/tickwire.json`,e=globalThis.
location?`?origin=${encodeURIComponent(location.origin)}`:"",n=await fetch(t+e,{signal:AbortSignal.timeout(ir)}),r=await n.text();return n.status===403&&r.includes(
"?origins=")?{refusal:r.trim()}:{...JSON.parse(r)}}catch{return{}}}var ln=["owner","everyone","nobody"],Wt=class{revision=0;#t=new Map;#e=new WeakMap;#n=new Set;add(t,e){this.#t.set(t,{...this.#t.get(t),...e}),this.#e=new WeakMap,
this.revision++}of(t){if(!this.#e.has(t)){let e=t.lineage.flatMap(n=>this.#t.get(n)??[]).reverse();this.#e.set(t,e.length?Object.assign({},...e):null)}return this.#e.
get(t)??null}warnOfMissing({name:t,controls:e}){this.#n.has(t)||(this.#n.add(t),console.warn(`tickwire: the server expects this client to predict ${t}, so it do\
es not rewind it for hits. It is drawn in the past until you call client.predict("${t}", { ${e?"simulate":"step"} }); or declare the class with predicted_by="no\
body".`))}};function cn(s){if(typeof s=="function")return{simulate:s};if(typeof s!="object"||!s)throw new p("predict takes a function, or { simulate, step }");let t=Object.
entries(s).filter(([,e])=>e!==void 0);for(let[e,n]of t)if(e==="simulate"||e==="step"){if(typeof n!="function")throw new p(`${e} must be a function`)}else{if(e!==
"predictedBy")throw new p(`predict has no option ${e}; it has simulate, step, predictedBy`);if(!ln.includes(n))throw new p(`predictedBy is one of ${ln.join(", ")}\
, not ${n}`)}return Object.fromEntries(t)}function hn(s,t,{simulate:e}){let n=s.under(t);if(e&&!n.some(({controls:r})=>r))throw new p(`${t} has no simulate meth\
od`);if(!e&&!n.some(({predicted:r})=>r.length))throw new p(`${t} has no field with predicted=True, so nothing of it runs ahead`)}var Nt=new DataView(new ArrayBuffer(8));function j(s){return Number.isSafeInteger(Number(s))?Number(s):s}function Ct(s){return Nt.setBigInt64(0,BigInt(s)),Nt.getFloat64(
0)}function dn(s){return Nt.setFloat64(0,s),j(Nt.getBigInt64(0))}var pn=256,nt=class{constructor(t){this.value=t}value};function w(s,t=new E){return Ue(t,s,0),t.finish()}function A(s){let t=new N(s),e=fn(t,0);if(t.left)throw new m(
"sent bytes after the end of a message");return e}function Ue(s,t,e){if(e>pn)throw new v("a value is nested too deeply to be sent");if(t==null)s.byte(192);else if(typeof t==
"boolean")s.byte(t?195:194);else if(typeof t=="bigint"||Number.isSafeInteger(t)&&!Object.is(t,-0))ar(s,BigInt(t));else if(typeof t=="number"||t instanceof nt)s.
byte(203).view(8).setFloat64(0,t instanceof nt?t.value:t);else if(typeof t=="string"){let n=tt.encode(t);Ut(s,n.length,32,160,217,218).bytes(n)}else if(t instanceof
Uint8Array)Ut(s,t.length,0,0,196,197).bytes(t);else if(Array.isArray(t)){Ut(s,t.length,16,144,0,220);for(let n of t)Ue(s,n,e+1)}else if([Object.prototype,null].
includes(Object.getPrototypeOf(t))){let n=Object.entries(t);Ut(s,n.length,16,128,0,222);for(let r of n.flat())Ue(s,r,e+1)}else throw new v(`${String(t)} is not \
plain data, so it cannot be sent`)}function Ut(s,t,e,n,r,i){return t<e?s.byte(n+t):t<256&&r?s.byte(r).byte(t):t<65536?s.byte(i).view(2).setUint16(0,t):(s.byte(i+
1),s.view(4).setUint32(0,t)),s}function ar(s,t){if(t>=-32n&&t<128n){s.byte(Number(t)&255);return}let e=t<0n?BigInt.asIntN:BigInt.asUintN,n=[8,16,32,64].findIndex(
r=>e(r,t)===t);if(n<0)throw new v(`${t} does not fit in 64 bits`);s.byte((t<0n?208:204)+n);for(let r=(8<<n)-8;r>=0;r-=8)s.byte(Number(t>>BigInt(r)&0xffn))}function fn(s,t){
if(t>pn)throw new m("sent a value that is nested too deeply");let e=s.byte(),n=r=>Number(un(s,r,!1));if(e<128)return e;if(e<144)return mn(s,e-128,t);if(e<160)return Be(
s,e-144,t);if(e<192)return bt.decode(s.take(e-160));if(e>=224)return e-256;if(e===192)return null;if(e===194||e===195)return e===195;if(e>=196&&e<=198)return new Uint8Array(
s.take(n(e-196)));if(e===202)return et(s.take(4)).getFloat32(0);if(e===203)return et(s.take(8)).getFloat64(0);if(e>=204&&e<=211)return un(s,e&3,e>=208);if(e>=217&&
e<=219)return bt.decode(s.take(n(e-217)));if(e===220||e===221)return Be(s,n(e-219),t);if(e===222||e===223)return mn(s,n(e-221),t);throw new m(`sent the MessageP\
ack type ${e}, which this client does not read`)}function un(s,t,e){let n=et(s.take(1<<t));return t===0?e?n.getInt8(0):n.getUint8(0):t===1?e?n.getInt16(0):n.getUint16(
0):t===2?e?n.getInt32(0):n.getUint32(0):j(e?n.getBigInt64(0):n.getBigUint64(0))}function Be(s,t,e){if(t>s.left)throw new m("sent a message that is cut short");return Array.
from({length:t},()=>fn(s,e+1))}function mn(s,t,e){let n=Be(s,2*t,e);return Object.fromEntries(Array.from({length:t},(r,i)=>[String(n[2*i]),n[2*i+1]]))}var rt=()=>null,it=64;function gt([s,t]=[0,it],e=1){return[s+e,t]}var x=class{constructor(t){this.label=t}label;toWire(t){return t}fromWire(t,e){return this.check(
t)}wrong(t,e){let n=typeof e=="object"&&e?Object.prototype.toString.call(e):String(e);throw new v(`${this.label} must be ${t}, not ${typeof e} ${n.slice(0,40)}`)}checkLength(t,e=1/0){
if(t>e)throw new v(`${this.label} has length ${t}, above its max_length of ${e}`)}};function y(s,t){if(s===t)return!0;if(typeof s!="object"||typeof t!="object"||
!s||!t)return!1;if(Symbol.iterator in s&&Symbol.iterator in t){let[e,n]=[[...s],[...t]];return e.length===n.length&&e.every((r,i)=>y(r,n[i]))}return[s,t].every(
e=>e.constructor===Object)&&y(Object.entries(s),Object.entries(t))}var kt=class extends x{constructor(e,n){super(e);this.type=n}type;zero(){return new Uint8Array}check(e){return e instanceof Uint8Array||this.wrong("a Uint8Array",
e),this.checkLength(e.length,this.type.max_length),new Uint8Array(e)}},Bt=class extends kt{zero(){return""}check(t){return typeof t!="string"&&this.wrong("a str\
ing",t),t.length>(this.type.max_length??1/0)&&this.checkLength([...t].length,this.type.max_length),t}},V=class{},q=class extends x{constructor(e,n){super(e);this.
target=n}target;zero(){return null}check(e){return e===null||e instanceof V&&e.$is(this.target)?e:this.wrong(`a ${this.target} or null`,e)}toWire(e){return e instanceof
V&&e.alive?Math.max(e.id,0):0}fromWire(e,n){return e?n(e,this.target==="Player"):null}},Ft=class extends x{constructor(e,n){super(e);this.values=n}values;zero(){
return this.values[0]}check(e){return this.values.includes(e)?e:this.wrong(`one of ${this.values.join(", ")}`,e)}toWire(e){return this.values.indexOf(e)}fromWire(e){
return this.check(this.values[e])}};var G=class extends x{constructor(e,n,r){super(e);this.item=n;this.maxLength=r}item;maxLength;itemsOf(e){return Array.isArray(e)||e instanceof Set?[...e]:this.wrong(
"an array or a Set",e)}build(e){return e}zero(){return this.build([])}check(e,n){let r=this.itemsOf(e);return this.checkLength(r.length,this.maxLength),this.build(
r.map(i=>this.item.check(i,gt(n))))}toWire(e){return this.itemsOf(e).map(n=>this.item.toWire(n))}fromWire(e,n){return this.build(e.map(r=>this.item.fromWire(r,n)))}},
$t=class extends G{build(t){return new Set(this.item instanceof q?t.filter(Boolean):t)}},jt=class extends G{constructor(e,n,r,i){super(e,new vt(e,[n,r]),i);this.
key=n}key;check(e,n){return super.check(e,gt(n,-1))}itemsOf(e){return e instanceof Map?[...e]:this.wrong("a Map",e)}build(e){let n=e;return new Map(this.key instanceof
q?n.filter(([r])=>r):n)}},vt=class extends x{constructor(e,n){super(e);this.kinds=n}kinds;zero(){return this.kinds.map(e=>e.zero())}check(e,n){let r=this.kinds.
length;return(!Array.isArray(e)||e.length!==r)&&this.wrong(`an array of ${r} values`,e),this.kinds.map((i,o)=>i.check(e[o],gt(n)))}toWire(e){return this.kinds.map(
(n,r)=>n.toWire(e[r]))}fromWire(e,n){return this.kinds.map((r,i)=>r.fromWire(e[i],n))}},Kt=class extends x{constructor(e){super(e.label);this.kind=e}kind;zero(){
return null}check(e,n){return e===null?null:this.kind.check(e,n)}toWire(e){return e===null?null:this.kind.toWire(e)}fromWire(e,n){return e===null?null:this.kind.
fromWire(e,n)}},st=class extends x{constructor(e,n,r=!1){super(e);this.name=e;this.fields=n;this.recursive=r}name;fields;recursive;#t(e){return Object.fromEntries(
this.fields.map((n,r)=>[n.name,e(n,r)]))}zero(){return this.#t(e=>e.default())}check(e,n){(typeof e!="object"||!e||Symbol.iterator in e)&&this.wrong("an object",
e);let[r,i]=gt(n);if(this.recursive&&r>Math.min(i,it))throw new L(`${this.label} is nested too deeply, over the limit nesting=${Math.min(i,it)}`);let o=this.fields.
map(l=>l.name),a=Object.keys(e).find(l=>l!=="$type"&&!o.includes(l));if(a)throw new v(`${this.label} has no field ${a}; it has ${o.join(", ")}`);return this.#t(
l=>{let c=Object.hasOwn(e,l.name)?e[l.name]:void 0;return c===void 0&&!this.recursive?l.default():l.kind.check(c===void 0?l.default():c,[r,i])})}toWire(e){return this.
fields.map(({name:n,kind:r})=>r.toWire(e[n]))}fromWire(e,n){return this.#t(({kind:r},i)=>r.fromWire(e[i],n))}},zt=class extends x{constructor(e,n,r=0){super(e);
this.choices=n;this.zeroPosition=r}choices;zeroPosition;#t(e){let n=this.choices.map(({name:i})=>i),r=n.indexOf(e?.$type??"");return r<0?this.wrong(`an object w\
hose $type is one of ${n.join(", ")}`,e):r}zero(){return this.check({$type:this.choices[this.zeroPosition].name})}check(e,n){let r=this.choices[this.#t(e)];return{
$type:r.name,...r.check(e,n)}}toWire(e){let n=this.#t(e);return[n,this.choices[n].toWire(e)]}fromWire(e,n){let[r,i]=e;return{$type:this.choices[r].name,...this.
choices[r].fromWire(i,n)}}};function P(s,t,e){return Math.min(Math.max(s,t),e)}function K(s){return[...s].sort((t,e)=>t-e)}function O(s,t,e){s.push(t)>e&&s.shift()}function Y(s,t){return s.
reduce((e,n,r)=>e+n*t[r],0)}function ot(s){let t=Math.sqrt(Y(s,s))||1;return s.map(e=>e/t)}var lr=2**52,cr=["x","y","z","w"],C=class extends x{size=1;toWords(t){return[this.toWire(t)]}fromWords(t,e){return this.fromWire(t[e],rt)}},Ht=class extends C{zero(){
return!1}check(t){return typeof t=="boolean"||t===0||t===1?!!t:this.wrong("a boolean",t)}toWords(t){return[Number(t)]}};function yn(s,t,e,n,r){if(e>=n&&e<=r)return e;
let[i,o]=e>r?["above its max",t.max]:["below its min",t.min];if(o===void 0)throw new v(`${s} is ${e}, too far from zero to be sent`);if(!t.clamp)throw new v(`${s}\
 is ${e}, ${i} of ${o}`);return o}var Gt=class extends C{constructor(e,n){super(e);this.type=n;this.#t=[n.min,n.max].every(r=>Number.isSafeInteger(r??0))?Number:
BigInt}type;#t;zero(){let{min:e=0,max:n=0}=this.type;return e>0?this.#t(e):this.#t(n>=0?0n:n)}check(e){typeof e!="bigint"&&!Number.isInteger(e)&&this.wrong("a w\
hole number",e);let{min:n=-(2n**63n),max:r=2n**63n-1n}=this.type;return this.#t(yn(this.label,this.type,e,n,r))}toWire(e){return j(BigInt(e))}},U=class extends C{constructor(e,n){
super(e);this.type=n;let r=n.step?1/n.step:0;this.scale=Math.abs(r-Math.round(r))<=1e-12*r?Math.round(r):r;let i=n.step?lr*n.step:Number.MAX_VALUE;this.low=Number(
n.min??-i),this.high=Number(n.max??i),this.#t=Math.floor(this.low*this.scale+1e-9)+0,this.#e=Math.ceil(this.high*this.scale-1e-9)+0,this.isRotation=n.type==="qu\
at"}type;scale;low;high;isRotation;#t;#e;zero(){return this.join(this.isRotation?[0,0,0,1]:Array(this.size).fill(P(0,this.low,this.high)))}check(e){let n=this.split(
e).map(i=>(Number.isFinite(i)||this.wrong(this.size>1?"made of finite numbers":"a finite number",i),Number(yn(this.label,this.type,i,this.low,this.high))));if(!this.
isRotation)return this.join(n);let r=Y(n,n);if(!r)throw new v(`${this.label} is all zeros, which is no rotation`);return this.join(Math.abs(r-1)<1e-9?n:ot(n))}#n(e){
return this.scale?e>=this.high?this.#e:e<=this.low?this.#t:Math.floor(e*this.scale+.5):e}#r(e){if(!this.scale)return[...e];let n=e.map(r=>r>=this.#e?this.high:r<=
this.#t?this.low:r/this.scale);return this.isRotation?ot(n):n}toWire(e){let n=this.split(e).map(r=>this.#n(r));return this.size>1?n:n[0]}fromWire(e){return this.
join(this.#r((this.size>1?e:[e]).map(Number)))}toWords(e){return this.split(e).map(n=>this.scale?this.#n(n):dn(n))}components(e,n){return this.#r(e.slice(n,n+this.
size).map(this.scale?Number:Ct))}fromWords(e,n){return this.join(this.components(e,n))}},Yt=class extends U{split(t){return[t]}join(t){return t[0]}},at=class extends U{constructor(e,n,r){
super(e,n);this.size=r}size;split(e){if(Array.isArray(e)&&e.length===this.size)return e;let n=cr.slice(0,this.size);return(typeof e!="object"||!e||Array.isArray(
e))&&this.wrong(`{${n}}`,e),n.map(r=>e[r])}join([e,n,r,i]){return this.size===2?{x:e,y:n}:this.size===3?{x:e,y:n,z:r}:{x:e,y:n,z:r,w:i}}},Vt=class extends C{constructor(e,n){
super(e);this.type=n;this.#t=new Map(Object.entries(n.members))}type;#t;zero(){return this.type.flags?[]:[...this.#t.keys()][0]}check(e){return this.fromWire(this.
toWire(e))}#e(e){return this.#t.get(e)??this.wrong(`one of ${[...this.#t.keys()].join(", ")}`,e)}toWire(e){return this.type.flags?(Array.isArray(e)||this.wrong(
`an array of ${this.type.name} names`,e),j(e.reduce((n,r)=>n|BigInt(this.#e(r)),0n))):this.#e(e)}fromWire(e){let n=[...this.#t];return this.type.flags?n.filter(
([,r])=>BigInt(r)&BigInt(e)).map(([r])=>r):n.find(([,r])=>r===e)?.[0]??this.wrong(`a member of ${this.type.name}`,e)}};function qt(s,t,e=[]){let n=r=>qt(s,r,e);switch(t.type){case"bool":return new Ht(s);case"int":return new Gt(s,t);case"float":return new Yt(s,t);case"vec2":return new at(
s,t,2);case"vec3":return new at(s,t,3);case"quat":return new at(s,t,4);case"enum":return new Vt(s,t);case"literal":return new Ft(s,t.values);case"str":return new Bt(
s,t);case"bytes":return new kt(s,t);case"reference":return new q(s,t.target);case"list":case"tuple":return new G(s,n(t.item),t.max_length);case"set":case"frozen\
set":return new $t(s,n(t.item),t.max_length);case"dict":return new jt(s,n(t.key),n(t.value),t.max_length);case"fixed":return new vt(s,t.items.map(n));case"optio\
nal":return new Kt(n(t.item));case"struct":return Et(t.name,t.fields,t.linked);case"link":return e[t.to];case"choice":return new zt(s,t.items.map(n),t.zero);default:
throw new m(`declares ${s} as ${t.type}, which this client does not know; update it`)}}function Et(s,t,e){let n=[{name:s,fields:t},...e??[]].map(i=>({...i,made:[]})),
r=n.map(i=>new st(i.name,i.made,!!e));for(let i of n)i.made.push(...Object.entries(i.fields).map(o=>Fe(i.name,...o,r)));return r[0]}function Fe(s,t,e,n=[]){let r=qt(
`${s}.${t}`,e,n),i=e.default===void 0?void 0:A(Lt(e.default));return{name:t,kind:r,press:e.press??!1,default:()=>i===void 0?r.zero():r.fromWire(i,rt)}}function $e({
type:s,item:t,key:e,value:n,items:r=[],fields:i={},linked:o=[]}){let a=[t,e,n,...r,...Object.values(i),...o];return s==="reference"||a.some(l=>l&&$e(l))}var T={PREDICTORS:0,INPUT:1,SEED:2,SIZE:3},bn=-1,S={OWNER:1,EVERYONE:2,NOBODY:3},je=class{constructor(t,e,n){this.name=t;this.number=n;this.lineage=[t,...e.bases],
this.controls=e.controls&&Et(e.controls.name,e.controls.fields,e.controls.linked),this.#e([0,0]);let r=0;for(let[i,o]of Object.entries(e.fields)){let a=Fe(t,i,o),
{kind:l}=a,c=l instanceof C?this.#e(l.toWords(a.default())):this.#t(r++,0),{smooth:h=!1,predicted:d=!1}=o,u=$e(o);i.startsWith("_")||this.fields.push({...a,...c,
smooth:h,predicted:d,refers:u,shadow:-1}),i==="_controls"&&(this.forwarded=c.first)}if(this.smooth=this.fields.filter(i=>i.smooth),this.predicted=this.fields.filter(
i=>i.predicted),this.controls||this.predicted.length){this.exact=this.defaults.length;let i=T.SIZE;for(let o of this.predicted)o.kind instanceof U&&o.kind.scale&&
(o.shadow=this.exact+i,i+=o.size);this.#e(Array(i).fill(0))}this.calls=Object.entries(e.calls).map(([i,o],a)=>({name:i,number:a,route:o.route,reliable:o.reliable,
toServer:o.route==="server"||o.route==="request",parameters:Et(`${t}.${i}`,o.arguments),required:[...Object.values(o.arguments),{default:""}].findIndex(l=>"defa\
ult"in l),result:o.result?qt(`the result of ${t}.${i}`,o.result):null}))}name;number;lineage;parts=[];fields=[];smooth;predicted;forwarded=-1;defaults=[];exact=-1;controls;calls;#t(t,e){
let n={number:this.parts.length,first:t,size:e};return this.parts.push(n),n}#e(t){return this.#t(this.defaults.push(...t)-t.length,t.length)}},Xt=class{constructor(t,e){
this.game=t;let{actors:n,messages:r,history:i}=e.services.replication;this.layouts=Object.entries(n).map((o,a)=>new je(...o,a)),this.messages=Object.entries(r).
map(([o,a])=>Et(o,a.fields,a.linked)),this.depth=i,this.classBits=32-Math.clz32(Math.max(this.layouts.length-1,0));for(let{controls:o}of this.layouts)o&&!this.inputs.
some(({name:a})=>a===o.name)&&this.inputs.push(o)}game;layouts;messages;inputs=[];depth;classBits;under(t){let e=this.layouts.filter(({lineage:n})=>n.includes(t));
return e.length?e:X(this.game,"actor class",t,this.layouts)}message(t){return this.messages.find(e=>e.name===t)??X(this.game,"message",t,this.messages)}};function X(s,t,e,n){
let r=n.map(i=>i.name).join(", ")||"none";throw new p(`${s} has no ${t} ${e}; it has ${r}`)}function I({words:s}){let t=Number(s[0]),e=t%2**20;return{possessed:(e&1)===1,interval:(e>>1&2047)+1,teleports:e>>12,ownerId:(t-e)/2**20}}var lt=class{constructor(t){
this.depth=t}depth;versions=[];get newest(){return this.versions[this.versions.length-1]}find(t){let e=this.versions.length-1;for(;e>=0&&this.versions[e].tick>t;)
e--;return e}madeAt(t){let e=this.versions[this.find(t)];return e?.tick===t?e:void 0}confirm(t,e){let n=this.madeAt(t);return n&&(n.heldUntil=Math.max(n.heldUntil,
e)),n!==void 0}store(t){let e=this.find(t.tick);e<0&&this.versions.length||(this.versions.splice(e+1,0,t),this.versions.length>this.depth&&this.versions.shift())}};
function Ke(s,t,e,n){let r=s.flag(),i=r&&!s.flag(),o=t-s.count()+1;if(i)return n?.confirm(o,t)??!0;let a=r?1/0:o-s.count(),l=r?n?.newest:n?.madeAt(a),c=r?null:e.
parts.map(()=>s.flag()),h=n!==void 0&&(r||l!==void 0),d={tick:o,heldUntil:t,words:[],objects:[],hidden:[]};return e.parts.forEach(({first:u,size:f},b)=>{let D=c?
c[b]:s.flag(),$=(D?!r:!r||s.flag())?l:void 0;d.hidden[b]=!D&&($?.hidden[b]??!0);for(let pt=u;pt<u+f;pt++)d.words[pt]=D?s.word($?.words[pt]??0):($?.words??e.defaults)[pt];
if(f)return;let It=D?s.bytes():null;d.objects[u]=It&&h?hr(e,u,$?.objects[u],It):$?.objects[u]}),!n||n.confirm(o,t)?!0:(h&&n.store(d),h)}function hr(s,t,e,n){return s.
fields.find(({first:i,size:o})=>!o&&i===t)?.kind instanceof G?dr(e??[],A(n)):A(n)}function dr(s,t){return t.flatMap(([e,n=0])=>{if(Array.isArray(e))return e;if(!(e>=
0&&n>=0&&e+n<=s.length))throw new m("sent a malformed edit");return s.slice(e,e+n)})}var St=(s,t)=>`change ${s}.${t}`,Jt=class{constructor(t,e){this.population=t;this.handlers=e}population;handlers;mine=new Set;#t=new Map;#e=new Set;#n=[];#r=[];flush(){
let{touched:t}=this.population,e=new Set([...this.#e,...t]);t.clear(),this.publish([...e]),this.#i(this.#n,!0)}flushHeld(){this.#i(this.#r,!1)}#i(t,e){for(let[n,
r,i]of t.splice(0)){if(!n.alive)continue;let o={[r.name]:n.confirmed[r.name]},a=e&&!(r.predicted&&this.population.hooks?.isShownAhead(n));for(let l of n.layout.
lineage){let[c,h]=[St(l,r.name),[n.actor,i]];a&&this.population.hooks?.whenDrawn(n,n.history.newest.tick,c,h,o),this.handlers.emit(c,...h)}}}publish(t){let e=t.
map(({link:n})=>n);for(let n of t)this.#s(n);for(let[n,r]of t.entries())this.population.hooks?.updated(r,e[n])}#s(t){let{shown:e,confirmed:n,history:r,layout:i}=t,
o=r.newest,a=this.#e.delete(t);if(o===e&&!a)return;t.shown=o,t.link=I(o),t.parentId=Number(o.words[1]),t.isMine?this.mine.add(t):this.mine.delete(t);let l=!e||a||
o.objects.some((h,d)=>h!==e.objects[d]);l&&this.#a(t);let c=this.#o(t);for(let h of i.fields){let d=n[h.name],u=!e||ur(h,e,o);if(!(u||h.shadow>=0||l&&!h.size&&h.
refers))continue;let f=mr(h,o,i.exact,c);if(e&&!h.size&&y(d,f))continue;n[h.name]=f;let b=t.held&&h.predicted;b?t.relinked||=h.refers:t.values[h.name]=f,e&&(u||
!h.size)&&(b?this.#r:this.#n).push([t,h,d])}}#o(t){return(e,n)=>{let r=n?-e:e;return t.targets.add(r),this.#t.set(r,(this.#t.get(r)??new Set).add(t)),this.population.
find(e,n)}}#a(t){for(let e of t.targets){let n=this.#t.get(e);n?.delete(t)&&!n.size&&this.#t.delete(e)}t.targets.clear()}cameOrWent(t,e){for(let n of this.#t.get(
e?-t:t)??[])this.#e.add(n)}forget(t){this.#a(t),this.mine.delete(t),this.#e.delete(t),this.cameOrWent(t.id,!1)}};function ur({first:s,size:t},e,n){if(!t)return e.
objects[s]!==n.objects[s];for(let r=s;r<s+t;r++)if(e.words[r]!==n.words[r])return!0;return!1}function mr(s,{words:t,objects:e},n,r){let{kind:i,first:o,size:a,shadow:l}=s;
return a?l<0||!t[n+T.PREDICTORS]?i.fromWords(t,o):i.join(t.slice(l,l+a).map(Ct)):e[o]===void 0?s.default():i.fromWire(e[o],r)}var Qt=class extends V{constructor(e,n){super();this.id=e;this.name=n}id;name;alive=!0;connected=!0;$is(e){return e==="Player"}},ct=class{constructor(t,e,n,r){this.
id=t;this.layout=e;this.spawnedAt=n;this.around=r;this.actor=new Zt(this)}id;layout;spawnedAt;around;actor;history=new lt(0);values={};confirmed={};shown=null;link=I(
{words:[0]});parentId=0;targets=new Set;held=!1;seed=0;relinked=!1;alive=!0;smoothed=null;get isMine(){return this.link.ownerId===this.around.playerId()}get isPawn(){
return this.link.possessed&&this.layout.controls!==null}get isDriven(){return this.isPawn&&this.isMine}exact(t){return this.layout.exact<0?0:Number(this.shown?.
words[this.layout.exact+t]??0)}get isConcluded(){return this.exact(T.INPUT)===bn}get isMeantToBePredicted(){let t=this.exact(T.PREDICTORS);return t===S.EVERYONE||
t===S.OWNER&&this.isMine}},M=Symbol("entity"),pr=[null,"owner","everyone","nobody"],wn=new WeakMap;function gn(s){if(!(s instanceof Zt))throw new p(`expected an\
 actor, not ${s}`);return s[M]}function fr(s){let t=n=>({enumerable:!0,get(){return this[M].around.read(this[M],n)},set(r){this[M].around.write(this[M],n,r)}}),
e=wn.get(s)??{id:{enumerable:!0,get(){return this[M].id}},...Object.fromEntries(s.fields.map(n=>[n.name,t(n)]))};return wn.set(s,e),e}var Zt=class extends V{$type;constructor(t){
super(),this.$type=t.layout.name,Object.defineProperty(this,M,{value:t}),Object.defineProperties(this,fr(t.layout));for(let e of t.layout.calls.filter(({toServer:n})=>n))
Object.defineProperty(this,e.name,{value:(...n)=>t.around.call(t,e,n)})}$is(t){return t==="Actor"||this[M].layout.lineage.includes(t)}get alive(){return this[M].
alive}get owner(){return this[M].around.find(this[M].link.ownerId,!0)}get role(){let{alive:t,id:e,isDriven:n,isMine:r,held:i}=this[M];return t&&(e<0||n||r&&i)?"\
autonomous":"simulated"}get net(){let t=this[M],{around:e,confirmed:n,parentId:r}=t,i=pr[t.exact(T.PREDICTORS)],o=()=>e.teleport(t);return{parent:e.find(r,!1),confirmed:n,
predictedBy:i,teleport:o}}get smoothed(){let t=this[M],{smooth:e}=t.layout,n=r=>({enumerable:!0,get:()=>t.around.smoothed(t,r)??t.actor[r.name]});return t.smoothed??=
Object.create(t.actor,Object.fromEntries(e.map(r=>[r.name,n(r)]))),t.smoothed}};var k={SPAWN:0,DESPAWN:1,UPDATE:2,CALL:3,MESSAGE:4,REPLY:5,PLAYERS_CAME:6,PLAYERS_LEFT:7,JOINED:8,PLAYERS_STATUS:9,BEAT:10,AT:11},kn={ANSWERED:0,REFUSED:1},vn=5,
te=class{constructor(t,e){this.catalog=t;this.session=e}catalog;session;sent=!1;#t=new Map;#e=0;#n=null;#r=1/0;#i=0;message(t,e,n){let r=this.catalog.message(t),
i=r.toWire(r.check(e,[0,this.session.limits.nesting]));this.#s(k.MESSAGE,[0,this.catalog.messages.indexOf(r),i],n)}call(t,e,n){let{parameters:r}=e;if(n.length>r.
fields.length)throw new v(`${r.name} takes ${r.fields.length} arguments, not ${n.length}`);let i=r.fields.find((c,h)=>h<e.required&&n[h]===void 0);if(i)throw new v(
`${r.name} needs the argument ${i.name}`);let o=Object.fromEntries(n.map((c,h)=>[r.fields[h].name,c])),a=e.route==="request"?++this.#e:0,l=r.toWire(r.check(o,[-1,
this.session.limits.nesting]));return this.#s(k.CALL,[0,t,e.number,l,a],e.reliable),a?new Promise((c,h)=>this.#t.set(a,{call:e,resolve:c,reject:h})):void 0}#s(t,e,n){
let{session:r}=this;if(r.reason)throw new p(`the client is not connected: ${r.reason.text}`);if(this.#n)throw new p(`this actor is gone, since ${this.#n}; get i\
t from the world again`);let i=r.limits.calls_per_s;if(this.#r=Math.min(this.#r+(r.now-this.#i)*i,i*vn),this.#i=r.now,this.#r<1)throw new L(`${i*vn} calls in a \
burst is over the limit calls_per_s=${i}`);!n&&!r.connected||(r.channel(n?"stream":"events").send(w(e,new E().byte(t))),this.#r--,this.sent=!0)}settle(t,e,n,r){
let i=this.#t.get(t);e===kn.ANSWERED?i?.resolve(i.call.result?.fromWire(n,r)):i?.reject(new(e===kn.REFUSED?H:ft)(String(n))),this.#t.delete(t)}end(t){this.#n=t;
for(let{reject:e}of this.#t.values())e(new ft(t));this.#t.clear()}};var yr=256,br=60,En=3;function Sn(s,t,e){if(s[0]!==k.AT)return[e,s];if(s.length<=En)throw new m("sent a malformed tick");let n=(s[1]|s[2]<<8|s[3]<<16)-t<<8>>8;return[
t+n,s.subarray(1+En)]}var ze=(s,t)=>`call ${s}.${t}`,He=s=>`message ${s}`,ee=class{constructor(t,e,n){this.population=t;this.post=e;this.handlers=n;this.publisher=
new Jt(t,n)}population;post;handlers;publisher;player=null;beat={paused:!1,worldTick:0,networkTick:0};messageTick=0;#t=0;#e=[];#n=0;#r=[];worldTickAt(t){let{paused:e,
worldTick:n,networkTick:r}=this.beat;return e?n:n+t-r}receiveStream(t){this.#e.push(t)}receiveEvent(t,e){let n=new N(t);this.#r.push({position:n.varint(),cameAt:e,
data:n.take(n.left)})}apply(t){for(let n of this.#e.splice(0)){for(;this.#r[0]?.position<=this.#n;)this.#i(this.#r.splice(0,1)[0].data,t);this.#n++;let[r,i]=Sn(
n,t,this.#t);this.messageTick=this.#t=r,i.length&&this.#s(i)}this.publisher.flush();let e=this.#r.length>yr;this.#r=this.#r.filter(({position:n,cameAt:r,data:i})=>!this.#i(
i,t,n>this.#n,t-r<br&&!e))}#i(t,e,n=!1,r=!1){let[i,o]=Sn(t,e,0);if(this.messageTick=i,o[0]!==k.UPDATE&&o[0]!==k.DESPAWN)return this.#s(o,n&&r);if(n&&o[0]===k.UPDATE)
this.population.readUpdate(o.subarray(1));else if(n)for(let a of this.population.readDespawns(o.subarray(1)).values())a&&this.population.hooks?.expectEnd(a,i);return!0}clear(){
this.player=null,this.#a(this.population.remove());for(let t of[...this.population.players.keys()])this.#h(t)}#s(t,e=!1){let[n,r]=[t[0],t.subarray(1)];if(n===k.
SPAWN)return this.#o(r),!0;if(n===k.UPDATE){if(this.population.readUpdate(r))return!0;throw new m("sent a large update against a state that the client does not \
hold")}return n!==k.PLAYERS_CAME&&this.publisher.flush(),n===k.DESPAWN?(this.#a(this.population.remove(this.population.readDespawns(r).keys())),!0):this.#c(n,A(
r),e)}#o(t){let e=this.population.readSpawns(t),n=e.filter(({held:r})=>!r);for(let r of e)this.publisher.cameOrWent(r.id,!1);this.publisher.publish(e);for(let r of n)
this.population.hooks?.arrive(r)}#a(t){let e=t.map(({alive:n})=>n);for(let n of t)n.alive=!1,this.publisher.forget(n);for(let[n,r]of t.entries())this.population.
hooks?.depart(r,this.messageTick,e[n])}#l(t,e,n){this.population.hooks?.whenDrawn(t,this.messageTick,e,n),this.handlers.emit(e,...n)}#c(t,e,n){let{population:r,
handlers:i}=this,o=!1,a=(l,c)=>{let h=r.find(l,c);return o||=!h,h};switch(t){case k.MESSAGE:{let l=r.catalog.messages[e[0]],c=l.fromWire(e[1],a);if(n&&o)return!1;
this.#l(null,He(l.name),[c]);break}case k.CALL:{let l=r.entities.get(e[0]);if(!l)return!n;let c=l.layout.calls[e[1]],h=Object.values(c.parameters.fromWire(e[2],
a));if(n&&o)return!1;for(let d of l.layout.lineage)this.#l(l,ze(d,c.name),[l.actor,...h]);break}case k.REPLY:this.post.settle(e[0],e[1],e[2],a);break;case k.PLAYERS_CAME:
for(let[l,c]of e)this.#d(l,c);break;case k.PLAYERS_STATUS:for(let[l,c,h]of e)Object.assign(r.players.get(l)??{},{name:c,connected:h});break;case k.PLAYERS_LEFT:
for(let l of e)this.#h(l);break;case k.BEAT:this.beat={paused:e[0],worldTick:e[1],networkTick:e[2]};break;case k.JOINED:this.player=r.players.get(e[1])??null,this.
player&&i.emit("joined",this.player);break;default:throw new m(`sent a message of the unknown kind ${t}`)}return!0}#d(t,e){if(this.population.players.has(t))return;
let n=new Qt(t,e);this.population.players.set(t,n),this.publisher.cameOrWent(t,!0),this.handlers.emit("playerJoined",n)}#h(t){let e=this.population.players.get(
t);e&&(e.alive=e.connected=!1,this.population.players.delete(t),this.publisher.cameOrWent(t,!0),this.handlers.emit("playerLeft",e))}};var ht=class{constructor(t,e,n){this.number=t;this.name=e;this.mailroom=n}number;name;mailroom;get flushed(){return!0}unexpected(t){throw new m(`sent a frame of\
 type ${t} on the channel ${this.name}`)}};function R(s,t,e,n=L){if(s>t[e])throw new n(`${s} bytes is over the limit ${e}=${t[e]}`)}var dt="bulk",ne="bulk.chunks",B={HELLO:0,OFFER:1,NO_SOCKET:2,PROGRESS:3,DONE:4,CANCEL:5},J={SNAPSHOT:1,BLOCK:2,UPLOAD:3};async function An(s){let t=new Blob([s]).
stream().pipeThrough(new CompressionStream("deflate"));return new Uint8Array(await new Response(t).arrayBuffer())}async function Tn(s,t){let e=new Blob([s]).stream().
pipeThrough(new DecompressionStream("deflate")).getReader(),n=0;for(let r=await e.read();!r.done;r=await e.read())t.set(r.value,n),n+=r.value.length;if(n<t.length)
throw new RangeError("too few bytes")}var wr=.25,gr=30,kr=4096,re=class{constructor(t,e){this.session=t;this.chunkBytes=e}session;chunkBytes;#t=new Map;#e=new Set;#n=new Map;#r=Promise.resolve();#i=!1;add([
t,e,n]){let r=this.#t.get(t[1])??this.#s(t);if(!r||r.bitmap[e>>3]&1<<(e&7))return;let i=r.data.subarray(e*this.chunkBytes,(e+1)*this.chunkBytes);if(!(e>=0&&i.length))
throw new m("sent a chunk beyond the end of its payload");r.bitmap[e>>3]|=1<<(e&7),r.missing--,r.inflating++,r.progressAt=this.session.now,this.#r=this.#r.then(
async()=>{try{await Tn(n,i),r.inflating--}catch{this.#i=!0}})}#s(t){let[e,n,r,,i]=t;if(e!==J.SNAPSHOT&&e!==J.BLOCK)throw new m(`sent a payload of the kind ${e}`);
if(R(i,this.session.limits,"reliable_to_client_bytes",m),this.#e.has(n))return;if(e===J.SNAPSHOT){let h=this.#n.get(r)??n;if(n<h)return;this.#t.delete(h),this.#n.
set(r,n)}let[o,a]=[Math.ceil(i/this.chunkBytes),this.session.now],[l,c]=[new Uint8Array(i),new Uint8Array(Math.ceil(o/8))];return this.#t.set(n,{label:t,data:l,
bitmap:c,missing:o,inflating:0,progressAt:a,reportedAt:a}),this.#t.get(n)}update(){if(this.#i)throw new m("sent a chunk that does not inflate to its declared si\
ze");let t=this.session.now;for(let[e,n]of this.#t)n.missing?t-n.progressAt>=gr?(this.#t.delete(e),this.#a(B.PROGRESS,e,new Uint8Array)):n.progressAt>n.reportedAt&&
t-n.reportedAt>=wr&&(n.reportedAt=t,this.#a(B.PROGRESS,e,n.bitmap)):n.inflating||this.#o(n)}forget(t){this.#t.delete(t),this.#e.add(t),this.#e.size>kr&&this.#e.
delete(this.#e.values().next().value)}#o({label:[t,e,n],data:r}){this.forget(e),this.#a(B.DONE,e,e),this.session.handlers.emit(t===J.SNAPSHOT?"snapshot":"block",
{id:e,topic:n,data:r})}#a(...t){this.session.channel(dt).send(w(t))}};var xn=32,Mn=1024,vr=128*1024,Er=5,ie=class{constructor(t,e){this.session=t;this.chunkBytes=e}session;chunkBytes;#t=new Map;#e=0;#n=0;add(t,e){if(!(t instanceof
Uint8Array)||!t.length)throw new p("an upload is a Uint8Array, and not empty");if(typeof e!="string"||e.length>xn)throw new p(`a topic is a string of at most ${xn}\
 characters`);if(R(t.length,this.session.limits,"reliable_to_server_bytes"),this.#t.size>=Mn)throw new L(`${Mn} uploads are waiting, which is the limit`);let n=[
J.UPLOAD,++this.#e,e,0,t.length];return new Promise((r,i)=>{let o={chunks:[],cursor:0,resolve:r,reject:i};this.#t.set(n[1],o),this.#r(n,new Uint8Array(t)).then(
a=>Object.assign(o,{chunks:a}),a=>this.#t.delete(n[1])&&i(a))})}async#r(t,e){let n=[];for(let r=0;r<e.length;r+=this.chunkBytes){let i=w([t,n.length,await An(e.
subarray(r,r+this.chunkBytes))]);R(i.length,this.session.limits,"reliable_to_server_bytes"),n.push(i)}return n}update(){let[t]=this.#t.values(),e=this.session.channel(
ne);if(!(!t||!e.flushed)){t.cursor===t.chunks.length&&this.session.now-this.#n>=Er&&(t.cursor=0);for(let n=0;n<vr&&t.cursor<t.chunks.length;t.cursor++)e.send(t.
chunks[t.cursor]),n+=t.chunks[t.cursor].length,this.#n=this.session.now}}onDone(t,e){e===null?this.#t.get(t)?.reject(new H("the server refused the upload")):this.#t.
get(t)?.resolve(e),this.#t.delete(t)}failAll(t){for(let e of this.#t.values())e.reject(new _(t));this.#t.clear()}};var se=class{outbox;#t;constructor(t,e){this.#t=new re(t,e),this.outbox=new ie(t,e),t.routes.set(ne,n=>{n.length&&this.#t.add(A(n))}),t.routes.set(dt,n=>{let[r,
i,o]=A(n);r===B.DONE&&this.outbox.onDone(i,o),r===B.CANCEL&&this.#t.forget(i),r===B.OFFER&&(t.channel(dt).send(w([B.HELLO,!1])),t.channel(dt).send(w([B.NO_SOCKET])))})}update(){
this.#t.update(),this.outbox.update()}};var At=64,Sr=1,Rn=4,Ar=1,Tr=512,oe=class{constructor(t){this.tickS=t}tickS;#t=[];#e=0;#n=0;#r=0;at(t){let e=this.#t.length-1;for(;e>=0&&this.#t[e][0]>t;)e--;return(this.#t[e]?.[1]??
0)/At}note(t,e){let n=Math.max(Math.round(e*At),0);this.#e=t,!(Math.abs(n-(this.#t.at(-1)?.[1]??1/0))<=Sr)&&(O(this.#t,[t,n],Tr),this.#r=Rn)}poll(t){t||(this.#r=
Rn);let e=this.#r||(this.#e-this.#n)*this.tickS>=Ar;if(!(!t||!e||this.#e===this.#n))return this.#n=this.#e,this.#r=Math.max(this.#r-1,0),this.#t.at(-1)}};var xr=32;function Pn({fields:s},t){return Object.fromEntries(s.map(e=>[e.name,e.press?e.default():t[e.name]]))}var ae=class{constructor(t,e,n){this.inputs=t;this.
depth=e;this.directory=n}inputs;depth;directory;activeTick=0;confirmedTick=0;#t=null;#e={};#n=null;#r=[];#i=0;get held(){return this.#t&&Object.freeze({...this.#t.
controls})}set(t,e,n,r=it){let i=({fields:c})=>Object.keys(t??{}).every(h=>c.some(d=>d.name===h)),o=e&&i(e)?e:this.inputs.find(i)??e??this.inputs[0];if(t&&!o)throw new p(
"this game takes no controls, since no actor has a simulate method");let a=t&&o.check(t,[0,r]);(!a||o.name!==this.#t?.kind.name)&&(this.#e={}),this.#t=a&&{kind:o,
controls:a};let l=!1;for(let c of a?o.fields.filter(({press:h})=>h):[])!a||y(a[c.name],c.default())||(this.#e[c.name]=a[c.name],a[c.name]=c.default(),l=!0);(l||
!Object.keys(this.#e).length||this.#n?.viewed===n)&&(this.#n={held:this.#t,viewed:n})}sample(t,e,n){let{held:r,viewed:i}=this.#n??{held:this.#t,viewed:n},o=this.#e;
if(this.#e={},this.#n=null,!e)return;let a=r?.kind.name===e.name?r.controls:null,l=e.toWire(a?{...a,...o}:e.zero()),c=e.fromWire(l,this.directory),h=Math.max(Math.
round((t-i)*At),0);this.#r.unshift({tick:t,kind:e,controls:c,wire:l,lag:h,pressed:!!a&&Object.keys(o).length>0}),this.#r.splice(this.depth),y(l,e.toWire(e.zero()))||
(this.activeTick=t)}at(t,e){let n=this.#r.find(r=>r.tick===t);return n?.kind.name===e.name?n.controls:e.fromWire(e.toWire(e.zero()),rt)}lagAt(t){let e=this.#r.find(
n=>n.tick===t);return e?e.lag/At:null}cut(){this.#r.length=0,this.#n=null,this.#e={}}encode(t,e,n){let r=this.#r[0];if(!r||r.tick===this.#i)return null;let i=this.#i-
t;if(this.#i=r.tick,n&&this.confirmedTick>this.activeTick)return null;let o=[],a;for(let{tick:l,kind:c,wire:h,lag:d,pressed:u}of this.#r){let f=l>i;if(c.name!==
r.kind.name||o.length===3*xr||!f&&l<=Math.max(this.confirmedTick,r.tick-e))break;!f&&!u||(o.push(r.tick-l,d,y(h,a)?null:h),a=h)}return w([0,this.inputs.findIndex(
({name:l})=>l===r.kind.name),r.tick,o])}};var Mr=5,Rr=6,le=class{constructor(t,e){this.smoothing=t;this.handlers=e}smoothing;handlers;drawn=new Set;cutTick=-1/0;#t=[];#e=new Map;#n=new WeakMap;#r=new Map;#i=new WeakMap;#s=new WeakMap;shownAhead=new Map;arrive(t){
let e=this.#c(t,t.history.newest?.tick??0);this.#d(t,Math.max(e,this.#r.get(t.id)??0),n=>{let r=this.smoothing.viewTick+Rr;r>n&&this.#o(t)?this.#e.set(t,{until:r,
plans:[]}):this.drawn.add(t)}),this.#l("spawned",t)}#o(t){let{history:e,layout:n}=t;return!t.alive||t.held||!n.smooth.length||this.isEnding(t)?!1:e.versions.length===
1&&e.newest.tick===e.newest.heldUntil}isEnding(t){return this.#i.has(t)}depart(t,e,n){let{id:r}=t,i=this.#d(t,this.#c(t,e),()=>{this.drawn.delete(t),this.#r.get(
r)===i&&this.#r.delete(r)});this.#r.set(r,i),this.#a(t,i),n&&this.#l("despawned",t)}expectEnd(t,e){t.held||this.#a(t,this.#c(t,e))}#a(t,e){this.#i.set(t,Math.min(
e,this.#i.get(t)??e))}leaveAfter(t,e){let{viewTick:n,share:r}=this.smoothing;this.#d(t,n+e-r,()=>this.drawn.delete(t)),this.#l("despawned",t)}value(t,e){let n=this.#i.
get(t);return!t.alive&&!this.drawn.has(t)&&(t.held||n!==void 0)?void 0:this.smoothing.value(t,e,this.smoothing.viewTick,n)}leaveTimeline(t,e=0){t.alive&&this.drawn.
has(t)&&this.smoothing.leaveTimeline(t,e)}#l(t,e){this.whenDrawn(e,0,t,[e.actor]),this.handlers.emit(t,e.actor)}whenDrawn(t,e,n,r,i={}){this.handlers.has(yt(n))&&
this.#d(t,this.#c(t,e),()=>{let o=t?.values??{},a=Object.fromEntries(Object.keys(i).map(l=>[l,o[l]]));Object.assign(o,i),this.handlers.emit(yt(n),...r),Object.assign(
o,a)})}#c(t,e){let{viewTick:n,tickS:r}=this.smoothing;if(t?.held)return n;let i=Math.min(e,n+Mr/r);if(!t?.layout.smooth.length||!e)return i;let o=t.link.interval-
1;return e<=t.history.newest.tick+o?i+o:i}#d(t,e,n){let r=Math.max(e,this.smoothing.viewTick,(t&&this.#n.get(t))??0);t&&this.#n.set(t,r);let[i,o]=[0,this.#t.length];
for(;i<o;){let a=i+o>>1;this.#t[a].due<=r?i=a+1:o=a}return this.#t.splice(i,0,{due:r,entity:t,act:n}),r}advance(){let{tracks:t,viewTick:e,choices:n}=this.smoothing;
for(let{entity:r,fields:i}of t.values())this.tellChanges(r,i);for(let[r,i]of this.shownAhead)r.alive&&Math.max(r.history.newest.tick,e)<i||(this.shownAhead.delete(
r),r.alive&&this.tellChanges(r,r.confirmed,i));this.run(n.interpolating?Math.max(e,this.cutTick):1/0)}run(t){for(;this.#t[0]?.due<=t;)this.#h(this.#t.shift(),t);
for(let[e,n]of[...this.#e])if(!(n.until>t&&this.#o(e))){this.#e.delete(e),this.drawn.add(e);for(let r of n.plans)this.#h(r,t)}}#h(t,e){let n=t.entity&&this.#e.get(
t.entity);n?n.plans.push(t):t.act(e)}follow({entity:t,fields:e}){this.shownAhead.delete(t)||this.#s.set(t,e)}tellChanges(t,e,n=0){let r=this.#s.get(t)??e;this.#s.
set(t,e);for(let{name:i,kind:o}of r===e?[]:t.layout.predicted){if(y(r[i],e[i]))continue;let a={[i]:o.check(e[i])};for(let l of t.layout.lineage)this.whenDrawn(t,
n,St(l,i),[t.actor,r[i]],a)}}};var ce=class{constructor(t){this.picture=t}picture;ticks=new Map;#t=new WeakMap;#e=new Set;add(t,e,n){this.ticks.set(t,e),this.#t.set(t,n),t.alive=!1}adopt({entity:t,
endedAt:e}){this.add(t,e),this.#e.add(t)}doubt(t,e){for(let[n,r]of this.ticks)this.#t.get(n)!==t||r>e||this.picture.isEnding(n)||t.agrees(e,t.effectsOf(r))||this.#n(
n)}undo(t){for(let[e,n]of this.ticks)n>t&&this.#n(e)}settle(t){for(let[e,n]of this.ticks)this.picture.isEnding(e)||(n<=t||e.history.newest.tick>=n+3)&&this.#n(e);
this.announce()}cancel(t){this.ticks.has(t)&&(this.#n(t),this.announce())}forget(t){this.ticks.delete(t),this.#e.delete(t)}#n(t){this.ticks.delete(t),t.alive=!0}announce(){
for(let t of this.#e)this.ticks.has(t)||(this.#e.delete(t),this.picture.arrive(t));for(let t of this.ticks.keys())this.#e.has(t)||(this.#e.add(t),this.picture.leaveAfter(
t,0))}};var Tt=[];for(let s=2;Tt.length<64;s++)Tt.every(t=>s%t)&&Tt.push(s);var In=s=>s%1*2**32|0,On=Tt.slice(0,8).map(s=>In(Math.sqrt(s))),Pr=Tt.map(s=>In(Math.cbrt(s))),
F=(s,t)=>s>>>t|s<<32-t;function _n(s){let t=new Uint8Array(64),e=new DataView(t.buffer);t.set(s),t[s.length]=128,e.setUint32(60,8*s.length);let n=new Int32Array(
64),[r,i,o,a,l,c,h,d]=On;for(let u=0;u<64;u++){if(u<16)n[u]=e.getInt32(4*u);else{let[D,$]=[n[u-15],n[u-2]],It=(F(D,7)^F(D,18)^D>>>3)+(F($,17)^F($,19)^$>>>10);n[u]=
n[u-16]+n[u-7]+It}let f=d+(F(l,6)^F(l,11)^F(l,25))+(l&c^~l&h)+Pr[u]+n[u],b=(F(r,2)^F(r,13)^F(r,22))+(r&i^r&o^i&o);[d,h,c,l,a,o,i,r]=[h,c,l,a+f|0,o,i,r,f+b|0]}for(let[
u,f]of[r,i,o,a,l,c,h,d].entries())e.setInt32(4*u,f+On[u]);return new DataView(t.buffer,0,32)}var Q={SIMULATE:0,STEP:1},Ln={ROLL:0,OFFSPRING:1};function Dn(s){let t=new DataView(new ArrayBuffer(8*s.length));for(let[e,n]of s.entries())t.setBigInt64(8*e,BigInt(
n),!0);return Number(_n(new Uint8Array(t.buffer)).getBigUint64(0,!0)>>11n)}var Ge=(...s)=>Dn(s)||1,he=class{constructor(t,e,n,r){this.track=t;this.tick=e;this.worldTick=
n;this.phase=r}track;tick;worldTick;phase;#t=0;#e;get#n(){return[this.track.entity.seed,this.worldTick,this.phase]}random(){return this.track.entity.seed?Dn([...this.#n,
Ln.ROLL,++this.#t])/2**53:Math.random()}legacy(t){this.#e??=new Map;let e=(this.#e.get(t)??0)+1;return this.#e.set(t,e),Ge(...this.#n,Ln.OFFSPRING,t.number,e)}};var Or={owner:S.OWNER,everyone:S.EVERYONE,nobody:S.NOBODY};function Ir({layout:s,link:t},e){let n=s.controls?S.NOBODY:e?.step&&!t.ownerId?S.EVERYONE:S.OWNER,r=e?.
predictedBy?Or[e.predictedBy]:n;return!s.predicted.length||r===S.OWNER&&!t.ownerId?S.NOBODY:r}function Wn(s,t){let e=s.map(t);return s[e.indexOf(Math.min(...e))]}
var de=class{constructor(t,e,n){this.population=t;this.tracks=e;this.stepper=n;e.onStop=r=>this.#s(r)}population;tracks;stepper;waiting=new Set;#t=new Set;#e=0;spawn(t,e,n,r,i){
let o=new ct(0,e,t.tick,this.population.around);Object.assign(o.values,n),Object.assign(o,{alive:!1,parentId:i,link:{...o.link,ownerId:r}});let a=this.tracks.choices.
codebook.of(e),[l,c]=[Ir(o,a),t.legacy(e)],h=t.track.born===t.tick&&t.track.spawner||t.track;if(!(t.track.entity.seed&&t.tick>Math.max(h.base,h.claimed))||!_r(o,
a,l,h.entity,t.phase))return o;let u=this.#r(o,h,t.tick)??this.#n(o,a??{}),{entity:f}=u;return f.alive=!0,f.seed=l===S.NOBODY?0:Ge(c,l===S.OWNER?r:0),u.spawner=
h,this.stepper.giveBirth(u,t.tick),f}#n(t,e){t.id=--this.#e;let n=this.tracks.add(t,e);return n.announced=null,this.waiting.add(n),n}#r({layout:t,values:e,link:n,
parentId:r},i,o){let a=[...this.#t].filter(c=>c.spawner===i&&c.entity.layout===t),l=Wn(a,({born:c})=>Math.abs(c-o));if(l)return this.#t.delete(l),Object.assign(
Object.assign(l.entity,{link:n,parentId:r}).values,e),l}undo(t){for(let e of this.waiting){let n=e.spawner;!this.tracks.has(n)||e.born<=Math.max(t,n.base,n.claimed)||
(this.#t.add(e),e.start=1/0,e.entity.alive=!1)}}dropUndone(){for(let t of this.#t)this.#o(t)}claim(t){for(let e of[0,1/0])for(let n of t)n.predicted??=this.#i(n,
e)}#i({id:t,layout:e,origin:n,history:r},i){if(!n)return;let o=d=>d?.entity.id===n.spawnerId,a=[...this.tracks.all.values()].find(o);a&&(a.claimed=Math.max(a.claimed,
n.tick));let l=({born:d,entity:u})=>d<n.tick?1/0:Lr(u,r.newest),c=d=>d.entity.layout===e&&d.born<=n.tick&&o(d.spawner),h=Wn([...this.waiting].filter(c),l);if(!(!h||
l(h)>i))return this.waiting.delete(h),this.tracks.rearrange(),h.spawner=null,h.entity.id=t,h.entity}#s(t){let{tick:e}=t.entity.history.newest;for(let n of this.
waiting)n.spawner===t&&n.born>e&&this.#o(n)}settle(t){for(let e of this.waiting)e.born<=t&&this.#o(e)}#o(t){this.waiting.delete(t),this.#t.delete(t),this.tracks.
forget(t.entity),t.entity.alive=!1,t.endedAt=-1,this.tracks.announce(t)}};function _r(s,t,e,n,r){return t?.predictedBy==="nobody"?!1:n.isDriven&&r===Q.SIMULATE||
e===S.EVERYONE||e===S.OWNER&&s.isMine?!0:!(n.isPawn&&!n.isMine)&&!(t?.step&&s.layout.smooth.length)}function Lr({layout:s,values:t,seed:e},{words:n,objects:r}){
return e&&e===n[s.exact+T.SEED]?0:s.fields.filter(({name:i,kind:o,first:a,size:l})=>o instanceof C?!y(o.toWords(t[i]),n.slice(a,a+l)):!y(o.toWire(t[i]),r[a])).length}var ue=class{constructor(t,e,n,r){this.replica=t;this.tracks=e;this.stepper=n;this.stallTicks=r;this.spawns=new de(t.population,e,n),this.removals=new ce(e.picture),
e.onStart=i=>this.removals.cancel(i),e.onEndedEarly=i=>this.removals.adopt(i)}replica;tracks;stepper;stallTicks;tick=0;corrections=0;isInDoubt=!1;teleported=new Set;spawns;removals;#t=!1;skipTo(t){
this.tick=t;for(let e of this.tracks.all.values())e.begin(t)}advance(){this.#t?this.skipTo(this.tick+1):this.stepper.run(++this.tick),this.#e()}despawn(t,e){let{
entities:n}=this.replica.population,r=this.tracks.all.get(t);if(!(!t.alive||!(r||n.get(t.id)===t))){r?(r.commit(),r.recordEnd(e)):this.removals.add(t,e,this.stepper.
call?.track);for(let i of n.values())i.parentId===t.id&&this.despawn(i,e);for(let i of this.spawns.waiting)i.entity.parentId===t.id&&this.despawn(i.entity,e)}}settle(t){
this.spawns.settle(t),this.removals.settle(t)}#e(){for(let t of this.tracks.all.values())this.tracks.announce(t);this.removals.announce()}correct(t){let{tracks:e}=this;
if(this.#t!==this.replica.beat.paused){this.#t=this.replica.beat.paused,this.settle(this.tick);for(let r of e.all.values())e.news.add(r)}let n=new Map;for(let r of e.
news)this.#n(r,n);t&&!this.#t&&this.#o(t,n),e.news.clear(),n.size&&(e.picture.smoothing.hide(()=>this.#a(n)),this.spawns.dropUndone(),this.#e()),this.teleported.
clear()}#n(t,e){let{entity:n}=t,r=this.#i(n),i=t.agrees(r),o=i&&!n.relinked;if(n.relinked=!1,n.isDriven)!i&&t.first<=r&&t.first<t.last&&this.corrections++;else if(n.
isPawn){let a=this.#r(n);o&&=y(a,t.forwarded),t.forwarded=a}o?t.base=Math.max(t.base,r):e.set(t,r)}#r({layout:t,history:e}){let n=t.controls,r=e.newest.objects[t.
forwarded]??n.toWire(n.zero());return Pn(n,n.fromWire(r,this.replica.population.around.find))}#i(t){if(this.#t)return this.tick;let{tick:e,heldUntil:n}=t.history.
newest,r=n<e+t.link.interval?e:n,i=t.exact(T.INPUT);return t.layout.controls?this.#s(this.stallTicks&&t.isPawn&&i>=r-2*this.stallTicks?i:r):this.#s(r-i)}#s(t){return P(
t,Math.max(this.tick-this.tracks.depth,this.replica.beat.networkTick),this.tick)}#o(t,e){this.settle(t.spawns),this.isInDoubt=this.spawns.waiting.size>0||this.removals.
ticks.size>0;for(let[n,r]of this.tracks.all){if(n.isDriven||n.id<0||this.tracks.news.has(r)||r.base>=t.heard||n.isConcluded)continue;let{interval:i}=n.link,{tick:o,
heldUntil:a}=n.history.newest,l=!n.layout.smooth.length||a>=o+i,c=(l?t.resting:t.moving)-i+1;c>r.base&&c===this.#s(c)&&(r.agrees(c)?r.base=c:e.set(r,c)),this.isInDoubt||=
l&&!r.agrees(Math.min(t.heard,this.tick))}}#a(t){let e=Math.min(...t.values());for(let[n,r]of t)this.removals.doubt(n,r),n.accept(r);this.spawns.undo(e),this.removals.
undo(e),this.stepper.goBack(e),this.stepper.replaying=!0;for(let n=e+1;n<=this.tick;n++)this.stepper.run(n);this.stepper.replaying=!1;for(let n of t.keys())this.
teleported.has(n.entity)&&(n.teleportedAt=Math.max(n.teleportedAt,n.base))}};var Dr=3,Wr=2.5,Nn=1,me=class{constructor(t,e){this.tickS=t;this.stallTicks=e}tickS;stallTicks;newest=-1;#t=[];#e=0;arrived(t,e){O(this.#t,{readAt:t,tick:e},4*Nn/
this.tickS),this.newest=e}settled(t,e,{recovery:n,heardAt:r},i){let a=(n.loss?Wr:1)*(n.rttS+4*n.jitterS)+Dr*this.tickS;for(;this.#t[0]?.readAt<=t-a;)this.#e=this.#t.
splice(0,1)[0].tick;let l=Math.floor(e-(t-r)/this.tickS),c=l-Math.ceil((Nn+a)/this.tickS)-this.stallTicks,h=Math.max(this.#e-this.stallTicks,c),d=i?c:h;return{heard:Math.
max(this.newest,l),resting:h,moving:c,spawns:d}}};var Nr=.9995;function xt(s,t,e){let{turn:n}=s.type,r=s.isRotation&&Y(t,e)<0?-1:1,i=e.map((o,a)=>r*o-t[a]);return n?i.map(o=>o-Math.round(o/n)*n):i}function Mt(s,t,e,n){
let r=t.map((i,o)=>i+e[o]*n);return s.isRotation?ot(r):s.type.turn?r:r.map(i=>P(i,s.low,s.high))}function Ye(s,t,e,n){let r=s.isRotation?Y(t,e):1;if(Math.abs(r)>
Nr)return Mt(s,t,xt(s,t,e),n);let i=Math.acos(Math.abs(r)),[o,a]=[Math.sin((1-n)*i),Math.sin(n*i)*(r<0?-1:1)];return ot(t.map((l,c)=>l*o+e[c]*a))}function ut(s,t,e){
let n=t.kind,{versions:r,newest:i}=s,{interval:o}=I(i),a=d=>n.components(d.words,t.first);function l(d,u,f){let b=d.heldUntil>d.tick?Math.max(d.heldUntil,u.tick-
o):d.tick;return b>=u.tick||I(d).teleports!==I(u).teleports?a(f<u.tick?d:u):Ye(n,a(d),a(u),Math.max(f-b,0)/(u.tick-b))}let c=e-o+1,h=s.find(c);return h<0?a(r[0]):
h<r.length-1?l(r[h],r[h+1],c):a(i)}function Cn(s,t,e){let{versions:n,newest:r}=s,{interval:i,teleports:o}=I(r),a=n.length-1;for(;a>0&&I(n[a-1]).teleports===o;)a--;
return ut(s,t,a?Math.max(e,n[a].tick+i-1):e)}var mt=class{constructor(t,e,n=t.map(()=>0)){this.first=t;this.durationS=e;this.firstRate=n;this.#t=e}first;durationS;firstRate;#t;advance(t){return this.#t=Math.
max(this.#t-t,0),this.#t>0}#e(t,e){return this.first.map((n,r)=>n*t+this.firstRate[r]*e)}get offset(){let t=this.#t/this.durationS;return this.#e(t**3*(4-3*t),(this.
durationS-this.#t)*t**3)}get rate(){let t=this.#t/this.durationS;return this.#e(-12*(1-t)*t**2/this.durationS,t**2*(4*t-3))}};var pe=class{constructor(t){this.fadeTicks=t}fadeTicks;#t=new WeakMap;value(t,e,n){let r=e.kind,{interval:i}=I(t.newest),{teleports:o}=I(t.versions[Math.max(t.find(
n-i+1),0)]),a=ut(t,e,n),l={at:n,sample:a,teleports:o,interval:i,offset:a.map(()=>0),fadedAt:0},c=this.#t.get(t)??new Map,h=c.get(e);if(this.#t.set(t,c.set(e,l)),
h?.teleports!==o||n<h.at)return a;let d=h.interval===i?ut(t,e,h.at):h.sample;y(d,h.sample)||(h.offset=xt(r,d,this.#e(r,h)),Object.assign(h,{sample:d,fadedAt:h.at+
this.fadeTicks}));let u=r.isRotation&&Y(a,h.sample)<0?-1:1;return Object.assign(l,{offset:h.offset.map(f=>u*f),fadedAt:h.fadedAt}),this.#e(r,l)}#e(t,{at:e,sample:n,
offset:r,fadedAt:i}){return i>e?Mt(t,n,r,((i-e)/this.fadeTicks)**2):n}};var Ve=.2,Cr=3,fe=class{constructor(t,e){this.choices=t;this.tickS=e;this.#r=new pe(Ve/e)}choices;tickS;viewTick=0;share=0;tracks=new Map;#t=new Map;#e=new Map;#n=new Map;#r;#i=new Map;value(t,e,n=this.
viewTick,r=1/0){let i=this.#s(t,e,n,r);for(let o of[this.#t,this.#e]){let a=o.get(t)?.get(e);i&&a&&(i=Mt(e.kind,i,a.offset,1))}return i}#s(t,e,n,r=1/0){if(t.held&&
e.predicted)return this.tracks.get(t)?.drawn(e,this.share);if(!this.choices.interpolating||!t.history.newest)return;let i=this.#n.get(t)?.offset[0]??0,o=!t.alive&&
n>=r;return n===this.viewTick&&!o?this.#r.value(t.history,e,n+i):ut(t.history,e,Math.min(n+i,r))}#o(t,e=this.viewTick){return t.layout.smooth.map(n=>this.#s(t,n,
e))}#a(t,e){return this.#o(t).flatMap((n,r)=>{let[i,o]=[t.layout.smooth[r],e[r]];return n&&o&&!y(n,o)?[[i,xt(i.kind,n,o)]]:[]})}hide(t){let e=[...this.tracks].map(
([n,r])=>[r,r.teleportedAt,this.#o(n)]);t();for(let[{entity:n,teleportedAt:r},i,o]of e)for(let[a,l]of this.#a(n,o)){if(r!==i){this.snap(n);break}let c=this.#t.get(
n)??new Map,h=c.get(a),d=h?.offset.map((u,f)=>u+l[f])??l;this.#t.set(n,c.set(a,new mt(d,Ve,h?.rate)))}}snap(t){for(let e of[this.#t,this.#e,this.#n,this.#i])e.delete(
t)}leaveTimeline(t,e){if(this.#i.has(t))return;let n=t.layout.smooth.map(r=>this.value(t,r,this.viewTick+e));this.#i.set(t,{pose:n,shiftTicks:e})}enterTimelines(t){
for(let[e,{pose:n,shiftTicks:r}]of this.#i){let i=Math.max(Cr*(Math.abs(r)||t)*this.tickS,Ve);this.snap(e),!r&&!e.held&&this.#l(e)&&this.#n.set(e,new mt([e.history.
newest.tick-this.viewTick],i));let o=this.#a(e,n).map(([a,l])=>[a,new mt(l,i)]);this.#e.set(e,new Map(o))}}#l(t){let{tick:e}=t.history.newest,n=this.#o(t,e);return y(
this.#o(t,e-1),n)&&!y(this.#o(t),n)}fade(t){for(let[e,n]of this.#n)n.advance(t)||this.#n.delete(e);for(let e of[this.#t,this.#e])for(let[n,r]of e){for(let[i,o]of r)
o.advance(t)||r.delete(i);r.size||e.delete(n)}}};var ye=class{constructor(t,e){this.predictor=t;this.lags=e}predictor;lags;#t=null;#e(t){let{call:e}=this.predictor.stepper;if(!e)throw new p(`${t} is for a simu\
late or step function; elsewhere only the server does that`);return e}read(t,e){let{stepper:n}=this.predictor,{kind:r,name:i}=e;if(this.#t!==null&&e.smooth&&t.id>
0&&!t.isMeantToBePredicted&&!t.isDriven)return r.join(Cn(t.history,e,this.#t));if(!n.call)return t.values[i];if(t.held&&e.predicted)n.touch(t);else if(e.predicted||
r instanceof U)return r.check(t.values[i]);return t.values[i]}write(t,e,n){let{stepper:r}=this.predictor;r.call&&!(t.held&&e.predicted)||(r.call&&r.touch(t),t.values[e.
name]=n)}spawn(t,e,n,r){let i=new st(t.name,t.fields).check(e);return this.predictor.spawns.spawn(this.#e("world.spawn"),t,i,n,r)}despawn(t){this.predictor.despawn(
t,this.#e("world.despawn").tick)}teleport(t){let{tick:e}=this.#e("teleport"),{tracks:n,stepper:r}=this.predictor,i=n.all.get(t);!i||e<=i.base||(i.teleportedAt=e,
r.replaying||n.picture.smoothing.snap(t))}rewind(t,e,n){let{stepper:r,tracks:i,replica:o}=this.predictor,{call:a,controller:l,tickS:c}=r,h=this.#t;if(a){let d=(t&&
a.phase===Q.SIMULATE?l.lagAt(a.tick):null)??this.lags.at(a.tick);e=a.tick-Math.min(d,i.choices.maxRewindS/c)}this.#t=Math.max(e,o.beat.networkTick);try{return n()}finally{
this.#t=h}}};var be=class{constructor(t,e,n,r,i){this.replica=t;this.tracks=e;this.controller=n;this.tickS=r;this.stepsWithInput=i}replica;tracks;controller;tickS;stepsWithInput;call=null;replaying=!1;#t=-1;#e=new Set;touch(t){
let e=this.tracks.all.get(t);e&&this.#e.add(e)}giveBirth(t,e){t.commit(),t.begin(e-1),t.firstStep=e+ +(t.entity.layout.number<=this.#t),Object.assign(t,{born:e,
isNewborn:!0,teleportedAt:-1})}goBack(t){for(let e of this.tracks.all.values())e.start!==1/0&&(e.start=Math.max(t,e.first),e.born>t&&(e.base=Math.max(e.base,e.born)),
e.teleportedAt>Math.max(e.start,e.base)&&(e.teleportedAt=-1),e.load(e.born?t:e.start))}run(t){let{tracks:e}=this,n=r=>r.start<t&&r.firstStep<=t&&r.entity.alive;
this.#t=-1;for(let r of e.order.pawns)n(r)&&this.#n(r,t),n(r)&&this.stepsWithInput&&r.code.step&&this.#r(r,t);for(let r of this.replica.population.catalog.layouts){
this.#t=r.number;for(let i of e.order.stepping.get(r)??[])n(i)&&!(this.stepsWithInput&&i.entity.isPawn)&&this.#r(i,t)}for(let r of e.all.values())r.start>t||(t<=
r.base?r.load(t):(r.recordBirth(t),r.record(t)))}#n(t,e){let{entity:n,code:r,forwarded:i}=t,o=n.isMine?this.controller.at(e,n.layout.controls):i;this.#i(t,e,Q.SIMULATE,
()=>r.simulate?.(n.actor,o,this.tickS,this.replaying))}#r(t,e){t.recordBirth(e),this.#i(t,e,Q.STEP,()=>t.code.step?.(t.entity.actor,this.tickS,this.replaying))}#i(t,e,n,r){
this.call=new he(t,e,this.replica.worldTickAt(e),n),this.#e.add(t);try{r(),this.call=null;for(let i of this.#e)i.commit()}catch(i){this.call=null;for(let o of this.#e)
o.undo();this.replaying||this.replica.handlers.report(i)}this.#e.clear()}};var ke=.15,Ur=.04,Br=.5,Fr=40,Un=8,$r=.75,jr=.25,Bn=2,Kr=.05,zr=1.5,Fn=.3,Hr=300,$n=5,Gr=3,Yr=.2,Rt=class{constructor(t,e){this.tickS=t;this.leapS=e}tickS;leapS;offset=0;tick=0;#t=null;advance(t,e){
let n=(e-this.offset)*this.tickS;if(this.#t===null||n>this.leapS)this.offset=e;else{let r=(t-this.#t)*(Math.abs(n)>ke?Br:Ur);this.offset+=P(e-this.offset,-r,r)}
this.#t=t,this.tick=Math.max(this.tick,t+this.offset)}},we=class{constructor(t){this.tickS=t}tickS;#t=[];#e=null;report(t){O(this.#t,t,Fr);let e=this.#t.slice(-Un);
Math.max(...e)<(this.#e??0)-ke/this.tickS&&(this.#t=e),this.#e=K(this.#t).at(this.#t.length>Un?-2:-1)??t}target(t,e){let n=t/2/this.tickS,r=this.#e??n+2*e/this.
tickS+1;return P(r,n,n+Math.max(jr/this.tickS,2))+$r}},ge=class{constructor(t){this.tickS=t}tickS;#t=[];#e=[];#n=[];#r=0;#i=0;#s=-1/0;arrived(t,e){this.#s=t,O(this.#t,
t-e,Math.max(Bn/this.tickS,16));let n=K(this.#t),r=n[n.length>>1],o=n[n.length-1-Math.floor(n.length*Kr)]+this.#o(e);this.#i=Math.min(o,r+Fn/this.tickS)+zr}#o(t){
O(this.#e,t-this.#r,$n),this.#r=t;let e=this.#e.length>>1,[n,r]=[this.#e[e],K(this.#e)[e]],o=r>0&&2*this.#e.filter(c=>c===r).length>$n?r:1,a=Math.floor((n-1)/o);
n>=o&&a<=Gr&&O(this.#n,a,Hr);let l=this.#n.filter(c=>c>0);return 3*l.length>this.#n.length?0:Math.min((K(l).at(-2)??0)*o,Yr/this.tickS)}target(t,e,n){return(t-this.#s)*
this.tickS<=Bn?this.#i:(e/2+Math.min(2*n,Fn))/this.tickS+2}};var Vr=1e-9,ve=class{constructor(t,e,n){this.entity=t;this.code=e;this.depth=n;this.#e=this.#n(t.values),t.held=!0,this.undo()}entity;code;depth;first=0;last=0;base=0;start=0;forwarded=null;born=0;firstStep=0;isNewborn=!1;spawner=null;claimed=0;announced=!0;endedAt=-1;teleportedAt=-1;#t=new Map;#e;#n(t){
return Object.fromEntries(this.entity.layout.predicted.map(({name:e,kind:n})=>[e,n.check(t[e])]))}commit(){this.#e=this.#n(this.entity.values),this.undo()}undo(){
Object.assign(this.entity.values,this.#n(this.#e))}get fields(){return this.#e}begin(t){this.#t.clear(),this.first=this.last=this.base=this.start=t,this.endedAt=
-1,this.record(t)}record(t){let{alive:e}=this.entity;if(t>this.last)for(this.last=t;this.first<t-this.depth-1;)this.#t.delete(this.first++);let n=e?void 0:this.#t.
get(t===this.endedAt?t:t-1);this.#t.set(t,{fields:n?.fields??this.#e,alive:e})}recordBirth(t){this.isNewborn&&this.#t.set(t-1,{fields:this.#e,alive:!1}),this.isNewborn=
!1}recordEnd(t){this.recordBirth(t),t>this.base&&this.record(t),this.endedAt=t,this.entity.alive=!1}#r(t){let e=t>=this.first?this.#t.get(t):void 0;return e?.alive?
e:void 0}load(t){let e=this.#r(t);this.entity.alive=e!==void 0,this.#e=e?.fields??this.#e,this.undo()}#i({number:t}){return!this.entity.isMine&&this.entity.history.
newest.hidden[t]}agrees(t,e=this.entity.layout.predicted){let{confirmed:n}=this.entity,r=this.#r(t)?.fields;return r!==void 0&&e.every(i=>{let{name:o,kind:a}=i;
return this.#i(i)?!0:a instanceof U?qe(a.split(r[o]),a.split(n[o])):qe(a.toWire(r[o]),a.toWire(n[o]))})}effectsOf(t){let[e,n]=[t-1,t].map(r=>this.#r(r)?.fields);
return this.entity.layout.predicted.filter(({name:r,smooth:i})=>!i&&!y(e?.[r],n?.[r]))}accept(t){let e=this.#r(t)?.fields,n=this.#n(this.entity.confirmed);for(let r of this.
entity.layout.predicted)e&&this.#i(r)&&(n[r.name]=e[r.name]);if(!e||t===this.last){for(;this.first<t;)this.#t.delete(this.first++);this.first=t,this.born=0}this.
base<this.teleportedAt&&this.teleportedAt<=t&&(this.teleportedAt=-1),this.#t.set(t,{fields:n,alive:!0}),this.base=t}get hasChanged(){return!y(this.#t.get(this.last-
1),this.#t.get(this.last))}drawn({name:t,kind:e},n){let r=e,i=this.last>this.first&&this.teleportedAt!==this.last?this.last-1:this.last,[o,a]=[i,this.last].map(
l=>(this.#t.get(l)??this).fields[t]);return Ye(r,r.split(o),r.split(a),n)}};function qe(s,t){return Array.isArray(s)&&Array.isArray(t)?s.length===t.length&&s.every(
(e,n)=>qe(e,t[n])):typeof s!="number"||typeof t!="number"||Number.isInteger(s)&&Number.isInteger(t)?y(s,t):Math.abs(s-t)<=Vr*(1+Math.abs(s))}var Xe=(s,t)=>s.id>0&&t.id>0?s.id-t.id:t.id-s.id,Ee=class{constructor(t,e,n){this.choices=t;this.picture=e;this.depth=n;this.all=e.smoothing.tracks}choices;picture;depth;all;news=new Set;missing=new Map;onStart;onStop;onEndedEarly;#t=null;get order(){
if(this.#t)return this.#t;let t=[...this.all.values()].sort((r,i)=>Xe(r.entity,i.entity)),e=new Map;for(let r of t.filter(({code:i})=>i.step))e.get(r.entity.layout)?.
push(r)||e.set(r.entity.layout,[r]);let n=t.filter(({entity:r})=>r.isPawn);return this.#t={pawns:n.sort((r,i)=>r.entity.link.ownerId-i.entity.link.ownerId),stepping:e},
this.#t}rearrange(){this.#t=null}has(t){return this.all.get(t.entity)===t}add(t,e){let n=new ve(t,e,this.depth);return this.all.set(t,n),this.picture.follow(n),
this.rearrange(),n}consider(t,e){let n=this.choices.codebook.of(t.layout),r=this.choices.predicting&&t.isMeantToBePredicted,i=n!==null&&(!t.isPawn||n.simulate!==
void 0),o=this.all.get(t);if(t.isConcluded){o&&this.news.delete(o);return}if(!r||i?this.missing.delete(t):this.missing.has(t)||this.missing.set(t,e),!r||!i){o&&
this.#e(o);return}o||(this.onStart?.(t),this.picture.leaveTimeline(t),o=this.add(t,n),o.begin(e)),o.code=n,t.seed=t.exact(T.SEED),this.news.add(o)}#e(t){let{entity:e}=t;
this.picture.leaveTimeline(e),this.onStop?.(t),this.picture.shownAhead.set(e,t.last),this.forget(e);let n=!e.alive&&t.born>0;n&&this.announce(t),Object.assign(e,
{held:!1,seed:0,alive:!0}),Object.assign(e.values,e.confirmed),n?this.onEndedEarly?.(t):this.announce(t)}conclude(t){this.all.has(t)&&(Object.assign(t.values,t.
confirmed),t.isConcluded&&this.picture.tellChanges(t,t.confirmed))}forget(t){this.missing.delete(t),this.news.delete(this.all.get(t)),this.all.delete(t)&&this.rearrange()}announce(t){
let{entity:e}=t;(t.announced===null||e.alive&&!t.announced)&&(t.announced=!0,this.picture.arrive(e)),t.announced&&!e.alive&&(t.announced=!1,this.picture.tellChanges(
e,t.fields),this.picture.leaveAfter(e,t.endedAt-t.last+1))}};var jn=.4,qr=.5,Xr=2,Jr=2,Qr=1,Zr=.5,ti=1,ei={fixed:3,independent:8},Se=class{constructor(t,e,n,r){this.session=e;this.replica=n;this.choices=r;let{population:i}=n,
o=1/t.tick_rate,a=Math.ceil(Jr/o);this.tickS=o,this.#t=t.services.prediction.ticking;let l=this.#t==="independent"?Math.ceil(Zr/o):0;this.#e=new ae(i.catalog.inputs,
a+1,i.around.find),this.picture=new le(new fe(r,o),e.handlers),this.#n=new Ee(r,this.picture,a);let c=new be(n,this.#n,this.#e,o,l>0);this.predictor=new ue(n,this.#n,
c,l),this.stage=new ye(this.predictor,new oe(o)),this.#r=new me(o,l),this.ahead=new Rt(o,ke),this.behind=new Rt(o,qr),this.#i=new we(o),this.#s=new ge(o),this.#c=
e.now,i.hooks=this.#d()}session;replica;choices;tickS;ahead;behind;picture;predictor;stage;#t;#e;#n;#r;#i;#s;#o=new Map;#a="";#l=0;#c;#d(){let{picture:t,predictor:e}=this;
return{claim:e.spawns.claim.bind(e.spawns),updated:this.#m.bind(this),arrive:t.arrive.bind(t),expectEnd:t.expectEnd.bind(t),depart:(n,r,i)=>{i&&this.#n.conclude(
n),this.#n.forget(n),e.removals.forget(n),t.depart(n,r,i)},isShownAhead:n=>t.shownAhead.has(n),whenDrawn:t.whenDrawn.bind(t)}}get#h(){return(this.session.clock?.
timeS(this.session.now)??0)/this.tickS}get viewTick(){return this.choices.interpolating?this.behind.tick:this.#r.newest}get#u(){return[...this.replica.publisher.
mine].find(t=>t.isDriven)}get controls(){return this.#e.held}setControls(t){this.#e.set(t,this.#u?.layout.controls??null,this.viewTick,this.session.limits.nesting)}onState(t){
t<=this.#r.newest||(this.#r.arrived(this.session.now,t),this.session.now-this.#c<jn&&this.#s.arrived(this.#h,t))}onTiming(t){let[e,n]=A(t),r=this.#o.get(e);r!==
void 0&&this.#i.report(n-e+r)}onMap(){this.replica.population.entities.size&&(this.picture.cutTick=this.#h),this.predictor.settle(1/0),this.#e.cut()}#m(t,e){let{
link:n}=t;n.interval!==e.interval&&this.picture.leaveTimeline(t,n.interval-e.interval),t.held&&(n.ownerId!==e.ownerId||n.possessed!==e.possessed)&&this.#n.rearrange(),
(t.held||t.layout.exact>=0)&&this.#n.consider(t,this.predictor.tick),t.isDriven&&(this.#e.confirmedTick=Math.max(this.#e.confirmedTick,t.exact(T.INPUT))),n.teleports!==
e.teleports&&(t.held?this.predictor.teleported.add(t):this.picture.smoothing.snap(t))}simulate(){let{predictor:t,picture:e,session:n}=this,{smoothing:r}=e;this.#f();
let i=Math.floor(this.ahead.tick);(!t.tick||(i-1-t.tick)*this.tickS>jn)&&t.skipTo(Math.max(i-1,t.tick)),this.#y();let o=t.tick<i&&n.connected&&n.dialer.connection,
a=this.replica.population.waiting>0;for(t.correct(o?this.#r.settled(n.now,this.behind.tick,o,a):null),r.enterTimelines(this.ahead.tick-this.behind.tick),r.fade(
n.now-this.#c),this.#c=n.now,r.viewTick=this.behind.tick,r.share=this.ahead.tick-i;t.tick<i;)this.#p(t.tick+1);for(let l of[...this.#o.keys()].slice(0,-this.#n.
depth))this.#o.delete(l);this.replica.publisher.flushHeld(),e.advance()}#p(t){let e=this.replica.beat.paused?void 0:this.#u;this.#e.sample(t,e?.layout.controls??
null,this.viewTick),this.stage.lags.note(t,this.ahead.tick-1-this.viewTick),this.#o.set(t,this.ahead.offset),this.predictor.advance(),e&&(this.predictor.isInDoubt||
this.#n.all.get(e)?.hasChanged)&&(this.#e.activeTick=t)}#f(){let t=this.session.connected?this.session.dialer.connection?.recovery:null,e=t&&this.#t==="fixed"?this.#i.
target(t.leastRttS,t.jitterS):this.ahead.offset;this.ahead.advance(this.#h,Math.min(e,Xr/this.tickS));let n=t?this.#s.target(this.#h,t.leastRttS,t.jitterS):-this.
behind.offset;this.behind.advance(this.#h,-n)}#y(){let{predicting:t,codebook:e}=this.choices,{tick:n}=this.predictor,r=`${t} ${e.revision}`;if(r!==this.#a){this.#a=
r,t||this.predictor.settle(n);for(let i of this.replica.population.entities.values())this.#n.consider(i,n);this.#n.rearrange()}for(let[{layout:i},o]of this.#n.missing)
(n-o)*this.tickS>ti&&e.warnOfMissing(i)}send(){let{post:t}=this.replica,{corrections:e}=this.predictor;if(!this.session.connected)return;let n=this.session.channel(
"prediction.inputs"),r=Math.ceil(Qr/this.tickS),i=this.#e.encode(ei[this.#t],r,this.#t==="fixed");i&&n.send(i);let o=this.stage.lags.poll([...this.#n.all].some(
([{isMine:a},{code:l}])=>a&&l.step));o&&n.send(w([!0,...o])),t.sent&&n.send(w([new nt(this.viewTick)])),t.sent=!1,e>this.#l&&n.send(w([null,e])),this.#l=e}smoothed(t,e){
let n=this.picture.value(t,e);return n&&e.kind.join(n)}};var ni=[0,3,5,7,10,16,32],ri=7,Z=class{constructor(t,e=0){this.data=t;this.#t=8*e}data;#t;get atEnd(){let t=8*this.data.length-this.#t;return t<=0||t<8&&this.data[this.
data.length-1]>>8-t===0}#e(t){if(this.#t+t>8*this.data.length)throw new m("sent a record that is cut short")}bits(t){this.#e(t);let e=0;for(let n=0,r=1;n<t;){let i=this.#t%
8,o=Math.min(8-i,t-n);e+=(this.data[(this.#t-i)/8]>>i&(1<<o)-1)*r,r*=1<<o,n+=o,this.#t+=o}return e}flag(){return this.bits(1)===1}count(){let t=0;for(;!this.flag();)
if(++t>48)throw new m("sent a count that is too large");return 2**t+this.bits(t)}word(t){let e=this.bits(3);if(e===0)return t;if(e===ri)return j(BigInt.asIntN(64,
BigInt(this.bits(32))|BigInt(this.bits(32))<<32n));let n=this.bits(ni[e]),r=(Math.floor(n/2)+1)*(n%2?-1:1);return typeof t=="number"&&Number.isSafeInteger(t+r)?
t+r:j(BigInt(t)+BigInt(r))}bytes(){let t=this.count()-1;return this.#e(8*t),Uint8Array.from({length:t},()=>this.bits(8))}};var Kn=40,Je=3,Ae=class{constructor(t,e){this.catalog=t;this.around=e}catalog;around;entities=new Map;players=new Map;touched=new Set;tick=-1;waiting=0;hooks;#t=[];find(t,e){
return(e?this.players.get(t):this.entities.get(t)?.actor)??null}#e(t){let e=this.catalog.layouts[t.bits(this.catalog.classBits)];if(!e)throw new m("sent an acto\
r of a class that does not exist");return e}readUpdate(t){let e=new Z(t);this.tick=e.bits(Kn);let n=this.catalog.layouts[0],r=!0;for(let i=-1;!e.atEnd;){i+=e.count(),
this.catalog.classBits&&e.flag()&&(n=this.#e(e));let o=this.#t[i],a=o?.layout===n&&o.spawnedAt<=this.tick?o:void 0;Ke(e,this.tick,n,a?.history)||(r=!1),a&&this.
touched.add(a)}return r}readSpawns(t){let e=new Z(t.subarray(0,-Je)),n=e.bits(Kn),r=[];this.waiting=new Z(t.subarray(-Je)).bits(8*Je);for(let i=0;!e.atEnd;){let o=e.
count()-1;i=Number(e.word(i));let a=this.#e(e),l=e.flag()?{spawnerId:e.count(),tick:n+1-e.count(),site:e.count()-1}:null,c=new lt(this.catalog.depth);if(Ke(e,n,
a,c),!c.newest)throw new m("spawned an actor without its whole state");r.push({slot:o,id:i,layout:a,origin:l,history:c})}return this.hooks?.claim(r),r.map(({slot:i,
id:o,layout:a,history:l,predicted:c})=>{if(o<=0||i>this.#t.length||this.#t[i]||this.entities.has(o))throw new m(`spawned the actor ${o}, whose id or slot is not\
 free`);let h=c??new ct(o,a,n,this.around);return this.#t[i]=Object.assign(h,{history:l,spawnedAt:n}),this.entities.set(o,h),h})}readDespawns(t){let e=new Z(t),
n=new Map;for(let r=-1;!e.atEnd;)r+=e.count(),n.set(r,this.#t[r]);return n}remove(t=this.#t.flatMap((e,n)=>e?[n]:[])){return[...t].map(e=>{let n=this.#t[e];if(!n)
throw new m(`despawned slot ${e}, which is empty`);return this.#t[e]=void 0,this.entities.delete(n.id),this.touched.delete(n),n})}};var Te=class{catalog;population;post;replica;prediction;bulk;constructor(t,e,n,r){this.catalog=new Xt(t,e),this.post=new te(this.catalog,n),this.population=new Ae(
this.catalog,{playerId:()=>n.playerId,find:(i,o)=>this.population.find(i,o),call:({id:i},o,a)=>{if(!this.prediction.predictor.stepper.call){if(i>0)return this.post.
call(i,o,a);throw new p(`${o.parameters.name} needs the server's actor, and this one is only predicted so far`)}},smoothed:(i,o)=>this.prediction.smoothed(i,o),
read:(i,o)=>this.prediction.stage.read(i,o),write:(i,o,a)=>this.prediction.stage.write(i,o,a),teleport:i=>this.prediction.stage.teleport(i)}),this.replica=new ee(
this.population,this.post,n.handlers),this.prediction=new Se(e,n,this.replica,r),this.bulk=e.services.bulk&&new se(n,e.services.bulk.chunk_bytes),n.routes.set("\
stream",i=>this.replica.receiveStream(i)),n.routes.set("events",i=>this.replica.receiveEvent(i,this.prediction.predictor.tick)),n.routes.set("prediction.timing",
i=>this.prediction.onTiming(i)),n.onMap=()=>this.prediction.onMap(),n.channel("state").accept=i=>{let o=this.population.readUpdate(i);return this.prediction.onState(
this.population.tick),o}}end(t){this.post.end(t),this.bulk?.outbox.failAll(t),this.prediction.picture.run(1/0)}clear(){this.prediction.predictor.spawns.settle(1/0),
this.replica.clear(),this.prediction.picture.run(1/0)}update(){this.replica.apply(this.prediction.predictor.tick),this.prediction.simulate(),this.prediction.send(),
this.bulk?.update()}};var Pt={INIT:1,ACCEPT:3,DATA:4},g={PADDING:0,PING:1,ACK:2,CLOSE:3,SEGMENT:6,MESSAGE:7,FRAGMENT:8},xe={RELIABLE:0,UNRELIABLE:1,NEWEST:2,TRACKED:3},Qe=["closed","\
timeout","kicked","refused","full","version","schema","key","protocol","limit","too_slow","replaced","seat_lost","shutdown","error","desync"],zn=1024,Hn=11,Ze=48,
z=20,Me=1e4,Gn={datagram_bytes:1200,unreliable_bytes:64*1024,reliable_to_client_bytes:512*2**20,reliable_to_server_bytes:16*2**20,unacknowledged_bytes:8*2**20,before_login_bytes:4096,
nesting:32,calls_per_s:2e3,timeout_s:10,resume_s:30};var ii=127,si=5,Re=class{due=!1;#t=[];#e=0;accept(t,e,n){let r=this.#t.findIndex(i=>i.first<t);r<0&&(r=this.#t.length),r===0&&(this.#e=n),this.#t[r]?.last===t-1?
Object.assign(this.#t[r],{last:t,reports:0}):this.#t.splice(r,0,{first:t,last:t,reports:0}),this.#t.splice(ii),this.due||=e}write(t,e,n){if(this.due=!1,!this.#t.
length)return;let r=this.#t[0].last,i=P(Math.floor((n-this.#e)*Me),0,2097151),o=t.byte(g.ACK).varint(r).varint(i).byte(0).length-1,a=r+1;for(let l of this.#t){let c=t.
length;if(t.varint(a-l.last-1).varint(l.last-l.first).length>e){t.length=c;break}a=l.first,l.reports++,t.finish()[o]++}this.#t=this.#t.filter((l,c)=>c===0||l.reports<
si)}};var oi=.06,ai=.5,li=64,Yn=.995,ci=1.5,hi=1024,Pe=class{constructor(t){this.linkIsReliable=t}linkIsReliable;nextSequence=0;flightBytes=0;rttS=.2;jitterS=0;#t=.1;#e=-1;#n=[];#r=new Map;#i=new Map;#s=-1;#o=0;#a=0;#l=0;#c=0;get loss(){
return this.#c?this.#l/this.#c:0}get leastRttS(){return Math.min(this.rttS,...this.#n)}sent(t,e){this.#r.size||(this.#o=e.at),this.#r.set(t,e),this.flightBytes+=
e.sizeBytes}readAck(t,e){let n=t.varint(),r=t.varint()/Me;if(n>=this.nextSequence)throw new m("acknowledged a packet that was never sent");let i=this.#r.get(n),
o=n+1;for(let a=t.byte();a>0;a--){let l=o-1-t.varint();o=l-t.varint();for(let c of this.#r.keys()){if(c>l)break;c>=o&&this.#h(c,!0)}for(let c of this.#i.keys()){
if(c>l)break;c>=o&&this.#i.delete(c)&&this.#u(!0)}}n<=this.#s||(this.#s=n,this.#o=e,this.#a=0,i&&this.#d(Math.max(e-i.at-r,0)))}#d(t){this.#e<0?(this.rttS=t,this.#t=
t/2):(this.#t+=(Math.abs(t-this.rttS)-this.#t)/4,this.rttS+=(t-this.rttS)/8,this.jitterS+=(Math.min(Math.abs(t-this.#e),.1)-this.jitterS)/16),this.#e=t,O(this.#n,
t,li)}#h(t,e){let n=this.#r.get(t);this.#r.delete(t),this.flightBytes-=n.sizeBytes,e?this.#u(!0):this.#i.set(t,n.at);for(let r of n.receipts)r(e)}#u(t){this.#c=
this.#c*Yn+1,this.#l=this.#l*Yn+(t?0:1)}detectLosses(t){let e=Math.max(this.rttS,this.#e)*1.125+2*this.jitterS+.002;for(let[n,r]of this.#r){if(n>this.#s||t-r.at<=
e)break;this.#h(n,!1)}for(let[n,r]of this.#i){let i=n<this.#s;if(this.#i.size<=hi&&!(i&&t-r>e+ci))break;this.#i.delete(n),i&&this.#u(!1)}}probeDue(t){let e=this.
rttS+4*this.#t+oi,n=Math.max(e,Math.min(e*2**this.#a,ai));return!this.#r.size||t-this.#o<n?!1:(this.#o=t,this.#a++,this.linkIsReliable||this.giveUp(2),!0)}giveUp(t=this.#r.
size){for(let e of[...this.#r.keys()].slice(0,t))this.#h(e,!1)}};var di=1.25,Oe=4096,ui=48*1024,mi=256,Ie=class{constructor(t,e,n,r){this.mailroom=e;this.#t=Uint8Array.of(Pt.DATA,...t),this.recovery=new Pe(n),this.heardAt=this.#i=
r}mailroom;channels=[];urgent=[];recovery;reason=null;heardAt;#t;#e=new Re;#n=new Float64Array(Oe).fill(-1);#r=-1;#i;handle(t,e){if(this.reason||!Dt(t,this.#t))
return;let n=new N(t,this.#t.length),r=n.varint();if(r<=this.#r-Oe||this.#n[r%Oe]===r)return;this.#n[r%Oe]=r,this.#r=Math.max(this.#r,r),this.heardAt=e;let i=!1;
for(;n.left;){let o=n.byte();if(o===g.PADDING)break;if(i||=o!==g.ACK,o===g.ACK)this.recovery.readAck(n,e);else if(o===g.CLOSE){this.reason={cause:Qe[n.byte()]??
"closed",text:bt.decode(n.sized())};return}else if(o>=g.SEGMENT&&o<=g.FRAGMENT){if(!this.channels[n.byte()]?.read(o,n))return}else if(o!==g.PING)throw new m(`se\
nt the unknown frame type ${o}`)}this.#e.accept(r,i,e)}poll(t){let e=this.mailroom.limits.timeout_s;if(t-this.heardAt>e&&(this.reason??={text:`nothing heard for\
 ${e} s`,cause:"timeout"}),this.reason)return[];this.recovery.detectLosses(t);let n=this.recovery.probeDue(t)||t-this.#i>=Math.min(di,e/4),r=[];for(;;){let i=this.#s(),
o=i.length,a=o+this.mailroom.payloadBytes+z,l=[];for(let h of this.urgent)h.write(i,a,l);if(this.recovery.flightBytes<ui)for(let h of this.channels)h.write(i,a,
l);n&&i.length===o&&i.byte(g.PING);let c=i.length>o;if(!c&&!this.#e.due)return r;r.length||this.#e.write(i,a+Ze,t),c&&(this.recovery.sent(this.recovery.nextSequence,
{at:t,sizeBytes:i.length,receipts:l}),this.#i=t),r.push(this.#o(i)),n=!1}}goodbye({text:t,cause:e}){let n=this.#s().byte(g.CLOSE).byte(Qe.indexOf(e));return this.#o(
n.sized(tt.encode(t).subarray(0,mi)))}#s(){return new E().bytes(this.#t).varint(this.recovery.nextSequence)}#o(t){return this.recovery.nextSequence++,t.finish()}};
function Vn(s){return s-Hn-Ze-z}var qn=4*2**20,pi=64,fi=8,Ot=class extends ht{#t=new E;#e=0;#n=0;#r=0;#i=new Map;#s=[];#o=0;#a=new Map;#l=new E;get#c(){return this.#e+this.#t.length}get flushed(){
return this.#r===this.#c}send(t){let e=this.mailroom.limits;R(t.length,e,"reliable_to_server_bytes"),R(this.#c-this.#r,e,"unacknowledged_bytes"),this.#t.varint(
2*t.length).bytes(t)}write(t,e,n){for(;;){let r=this.#d(e-t.length-z);if(!r)return;t.byte(g.SEGMENT).byte(this.number).varint(r.offset).sized(r.data),n.push(i=>i?
this.#h(r):this.#s.push(r))}}#d(t){if(this.#s.length)return this.#s[0].data.length<=t?this.#s.shift():void 0;let e=this.#n,n=Math.min(this.#c,this.#r+qn)-e;if(n<=
0||t<Math.min(n,pi))return;this.#n+=Math.min(n,t);let r=this.#t.finish(),i=this.#n-this.#e,o=r.slice(e-this.#e,i);return 2*i>=r.length&&(this.#t=new E().bytes(r.
subarray(i)),this.#e=this.#n),{offset:e,data:o}}#h({offset:t,data:e}){this.#i.set(t,e.length);for(let n=this.#i.get(this.#r);n;n=this.#i.get(this.#r))this.#i.delete(
this.#r),this.#r+=n}read(t,e){t!==g.SEGMENT&&this.unexpected(t);let n=e.varint(),r=e.sized();if(n>this.#o+qn)throw new m("sent reliable data beyond the window");
n>=this.#o&&r.length&&this.#a.set(n,r);for(let i=this.#a.get(this.#o);i;i=this.#a.get(this.#o))this.#a.delete(this.#o),this.#o+=i.length,this.#l.bytes(i);return this.#u(),
!0}#u(){let t=new N(this.#l.finish()),e=0;for(;yi(t);){let n=t.varint();if(n%2)throw new m("sent a message by a side channel that this client never opened");if(R(
n/2,this.mailroom.limits,"reliable_to_client_bytes",m),n/2>t.left)break;this.mailroom.inbox.push([this.name,t.take(n/2)]),e=t.position}e&&(this.#l=new E().bytes(
t.data.subarray(e)))}};function yi({data:s,position:t,left:e}){return e>=fi||s.subarray(t).some(n=>n<128)}var bi=256*1024,wi=128,gi=8,_e=class extends ht{newestOnly=!1;accept=null;#t=[];#e=0;#n=0;#r=-1;#i=new Map;send(t){for(R(t.length,this.mailroom.limits,"unreliab\
le_bytes");this.#e>bi;)this.#s();this.#t.push({number:this.#n++,data:t,written:0}),this.#e+=t.length+z}#s(){this.#e-=(this.#t.shift()?.data.length??0)+z}write(t,e){
for(;this.#t.length;){let n=this.#t[0],{number:r,data:i,written:o}=n,a=e-t.length-z,l=i.length<=this.mailroom.payloadBytes,c=l?i.length:Math.min(i.length-o,Math.
max(a,wi));if(c>a)return;t.byte(l?g.MESSAGE:g.FRAGMENT).byte(this.number),(this.newestOnly||!l)&&t.varint(r),l||t.varint(i.length).varint(o),t.sized(i.subarray(
o,o+c)),n.written+=c,n.written===i.length&&this.#s()}}read(t,e){if(t===g.MESSAGE)return this.#o(this.newestOnly?e.varint():0,e.sized());t!==g.FRAGMENT&&this.unexpected(
t);let[n,r,i,o]=[e.varint(),e.varint(),e.varint(),e.sized()];if(R(r,this.mailroom.limits,"unreliable_bytes",m),i+o.length>r)throw new m("sent a fragment that do\
es not fit its message");let a=this.#i.get(n)??new Map;if(this.#i.set(n,a.set(i,o)),[...a.values()].reduce((c,h)=>c+h.length,0)<r){for(let c of[...this.#i.keys()].
slice(0,-gi))this.#i.delete(c);return!0}this.#i.delete(n);let l=new E;for(let c of K(a.keys()))l.bytes(a.get(c));return this.#o(n,l.finish())}#o(t,e){return this.
accept?this.accept(e):((!this.newestOnly||t>this.#r)&&this.mailroom.inbox.push([this.name,e]),this.#r=Math.max(this.#r,t),!0)}};var ki=16,vi=6,Ei=.05,Si=1,Ai=.02,tn=.25,Le=class{#t=[];#e;#n;#r=-1/0;#i;constructor(t,e){this.#e=this.#n=t-e,this.#i=e}ask(t){if(t-this.#r<(this.#t.length<vi?Ei:
Si))return null;this.#r=t;let e=new E;return e.view(8).setFloat64(0,t,!0),e.finish()}answer(t,e){if(t.length!==16)throw new m("sent a malformed clock sample");let[
n,r]=[0,8].map(a=>et(t).getFloat64(a,!0)),i={rttS:e-n,offsetS:r-(n+e)/2};Math.abs(i.offsetS-this.#e)>i.rttS/2+tn&&(this.#t=[]),O(this.#t,i,ki);let o=[...this.#t].
sort((a,l)=>a.rttS-l.rttS).slice(0,Math.max(this.#t.length/3,1));this.#e=K(o.map(({offsetS:a})=>a))[o.length>>1],this.#t.length===1&&(this.#n=Math.max(this.#n,this.#e))}timeS(t){
let e=this.#e-this.#n,n=(t-this.#i)*(e<-tn?.9:Ai);return this.#n+=e>tn?e:P(e,-n,n),this.#i=t,t+this.#n}};var Ti=109,xi=25,Mi=8,Ri=4;function Xn(s){let t=new Uint8Array(Ti);return t.set([Pt.INIT,...tt.encode("tickwire")]),t.set(s,xi),t}function Jn(s,t){let e=Uint8Array.
of(Pt.ACCEPT,...t.subarray(0,Mi));return s.length===e.length+Ri&&Dt(s,e)?s.subarray(e.length):null}var Pi=.5,Oi=.2,Ii=4,_i=8192,en=class{nonce=crypto.getRandomValues(new Uint8Array(32));link=null;waiting=[];fault=null;refused=!1;abandoned=!1;openedAt=1/0;initAt=-1/0},
De=class{constructor(t,e,n){this.dial=t;this.mailroom=e;this.wake=n}dial;mailroom;wake;connection=null;fault="";refused=!1;bytesSent=0;bytesReceived=0;#t=null;#e=-1/0;get transport(){
return this.#t?.link?.transport??""}#n(){let t=new en;return this.dial({opened(e){t.abandoned?e.close():t.link=e},received:e=>{t.waiting.length<_i&&t.waiting.push(
e),this.wake()},lost:(e,n=!1)=>{Object.assign(t,{fault:e,refused:n}),this.wake()}}),t}receive(t,e){!this.#t&&t>=this.#e&&(this.#t=this.#n());let n=this.#t;if(n){
n.link&&(n.openedAt=Math.min(n.openedAt,t));for(let r of n.waiting.splice(0)){this.bytesReceived+=r.length;let i=this.connection?null:Jn(r,n.nonce);if(i?this.connection=
new Ie(i,this.mailroom,n.link?.reliable??!1,t):this.connection?.handle(r,t),this.connection&&e(this.connection),n.abandoned)return}!this.connection&&t-n.openedAt>
Ii&&(n.fault??="the link opened, but was silent"),n.fault!==null&&(this.fault=n.fault,this.refused=n.refused,this.connection?this.connection.reason??={text:"the\
 link was lost",cause:"timeout"}:this.startOver(t+Pi))}}poll(t){let e=this.#t;this.connection?this.send(this.connection.poll(t)):e?.link&&t-e.initAt>=Oi&&(e.initAt=
t,this.send([Xn(e.nonce)]))}send(t){for(let e of t)this.bytesSent+=e.length,this.#t?.link?.send(e)}startOver(t){this.#t&&(this.#t.abandoned=!0),this.#t?.link?.close(),
this.connection?.recovery.giveUp(),this.#t=this.connection=null,this.#e=t}};var Li=2,Qn=64,Di=2,Wi=3,Ni=0,W={HELLO:0,CHALLENGE:1,RESUME:2,RESUMED:3,LOG_IN:4,WELCOME:5,MAP:7,NET_SPEED:8,LOADED:9,RESTARTED:10},We=class{constructor(t,e,n,r,i){
this.options=t;this.handlers=n;this.onSchema=i;let{name:o="",token:a="",options:l={},netSpeedBytesS:c=1}=t;if(typeof o!="string"||[...o].length>Qn)throw new p(`\
name must be a string of at most ${Qn} characters`);if(typeof a!="string")throw new p("token must be a string");if(!Number.isInteger(c)||c<1)throw new p("netSpe\
edBytesS must be above 0");if(l?.constructor!==Object)throw new p("options must be a plain object");w(l),this.dialer=new De(e,this,r),this.routes.set("clock",h=>this.
clock?.answer(h,this.now)),this.routes.set("session",h=>this.#d(A(h)))}options;handlers;onSchema;limits=Gn;inbox=[];dialer;routes=new Map;onMap=()=>{};now=-1/0;clock=null;playerId=0;map={
name:"",settings:{},value:null};connected=!1;reason=null;finished=!1;#t=[];#e=[];#n=null;#r=null;#i=0;#s=null;get payloadBytes(){return Vn(Math.min(this.limits.
datagram_bytes,zn))}channel(t){let e=this.#t.find(n=>n.name===t);if(!e)throw new m(`has no channel ${t}`);return e}receive(t){this.now=Math.max(t,this.now),this.
clock||(this.#s??=this.now+this.limits.timeout_s),this.dialer.receive(this.now,e=>{e.channels.length||this.#o(e);for(let[n,r]of this.inbox.splice(0)){if(this.reason)
return;n==="control"?this.#a(A(r),e):this.routes.get(n)?.(r)}})}#o(t){t.channels=t.urgent=[new Ot(0,"control",this)],t.channels[0].send(w([W.HELLO,Li,null]))}#a([
t,...e],n){if(t===W.CHALLENGE&&this.#n)this.#r=e,n.channels[0].send(w([W.RESUME,e[0],this.#n[1]]));else if(t===W.CHALLENGE&&!this.clock)this.#c(e),this.#l(n);else if(t===
W.RESUMED&&this.#n&&!this.connected)this.#l(n),this.handlers.emit("resumed",!1);else if(t===W.RESTARTED&&this.#r&&!this.connected)this.playerId=0,this.#i++,this.
handlers.emit("resumed",!0),this.reason||this.#c(this.#r),this.reason||this.#l(n);else throw new m(`sent the login message ${t} out of turn`)}#l(t){t.urgent=[t.
channels[0],...this.#e],t.channels=[t.channels[0],...this.#t],this.connected=!0,this.#s=null}#c([t,e,,n,r,i,o]){let a=[["session",xe.RELIABLE,1],...i];this.limits=
r,this.#t=a.map(([f,b],D)=>b===xe.RELIABLE?new Ot(D+1,f,this):Object.assign(new _e(D+1,f,this),{newestOnly:b===xe.NEWEST})),this.#e=this.#t.filter((f,b)=>a[b][2]===
Ni),this.clock=new Le(n,this.now),this.onSchema(e,o);let{name:l="",token:c="",options:h={},netSpeedBytesS:d}=this.options,u=w([W.LOG_IN,t,0,l,c,h,this.#n]);try{
R(u.length,r,"before_login_bytes")}catch(f){f instanceof L&&this.close({text:`the login of ${f.message}`,cause:"limit"});return}this.channel("session").send(u),
d&&this.channel("session").send(w([W.NET_SPEED,d]))}#d([t,...e]){if(t===W.WELCOME)[this.playerId]=this.#n=e.slice(1);else if(t===W.MAP)this.#h(...e);else throw new m(
`sent the login message ${t} out of turn`)}async#h(t,e,n){let r=++this.#i;this.onMap();try{let i=this.options.loadMap?.(e,n)??null;if(i instanceof Promise&&(i=await i),
r!==this.#i||this.reason)return;this.map={name:e,settings:n,value:i},this.channel("session").send(w([W.LOADED,t])),this.handlers.emit("mapLoaded",e)}catch(i){if(r!==
this.#i)return;this.handlers.report(i),this.close({text:`the client could not load the map "${e}": ${i}`,cause:"error"})}}send(){let t=this.connected&&this.playerId&&
this.clock?.ask(this.now);t&&this.channel("clock").send(t),this.dialer.poll(this.now),this.reason?this.#m(this.reason):this.#u()}#u(){let{dialer:t,now:e}=this,n=t.
connection?.reason;if(t.refused)this.close({text:t.fault,cause:"refused"});else if(n&&(n.cause!=="timeout"||!this.#n||!this.limits.resume_s))this.close(n);else if(e>=
(this.#s??1/0))this.close({text:`no answer from the server${t.fault&&`: ${t.fault}`}`,cause:"timeout"});else if(n){if(t.startOver(e),!this.connected)return;this.
connected=!1,this.#s=e+this.limits.resume_s,this.handlers.emit("reconnecting")}}close(t){this.reason||(this.reason=t,this.connected=!1,this.#s=this.now+Di,this.
dialer.poll(this.now),this.#m(t),this.handlers.emit("disconnected",t),this.handlers.clear())}#m(t){let e=this.dialer.connection;(!(!e?.reason&&e?.channels.some(
r=>!r.flushed))||t.cause==="protocol"||this.now>=(this.#s??0))&&this.finish()}finish(){let{connection:t}=this.dialer;for(let e=0;e<Wi&&t&&this.reason;e++)this.dialer.
send([t.goodbye(this.reason)]);this.dialer.startOver(1/0),this.finished=!0}};var Ne=class{#t;#e;constructor(t,e){this.#t=t,this.#e=e}get tick(){let t=this.#e();if(!t)return 0;let{stepper:e,tick:n}=t.prediction.predictor;return e.call?.worldTick??
t.replica.worldTickAt(n)}get replaying(){return this.#e()?.prediction.predictor.stepper.replaying??!1}get paused(){return this.#e()?.replica.beat.paused??!1}get players(){
return[...this.#e()?.population.players.values()??[]]}get map(){return this.#t.map.value}get mapName(){return this.#t.map.name}get settings(){return this.#t.map.
settings}#n(t=[],e){let n=e===void 0?void 0:this.#e()?.catalog.under(e);return[...t].filter(({layout:r})=>n?.includes(r)??!0)}#r(t=[]){let e=[...this.#e()?.prediction.
predictor.spawns.waiting??[]].map(({entity:n})=>n);return[...t,...e].filter(({alive:n})=>n)}all(t){return this.#n(this.#r(this.#e()?.population.entities.values()),
t).map(({actor:n})=>n)}drawn(t){return this.#n(this.#e()?.prediction.picture.drawn,t).map(({actor:n})=>n.smoothed)}get(t){let e=this.#e()?.population.entities.get(
t)??this.#r().find(n=>n.id===t);return e?.alive?e.actor:null}one(t){let e=this.all(t);if(e.length!==1)throw new p(`expected one ${t}, but ${e.length} are in vie\
w`);return e[0]}mine(t){return this.#n(this.#r(this.#e()?.replica.publisher.mine),t).filter(n=>n.isMine).sort((n,r)=>Number(r.isPawn)-Number(n.isPawn)||Xe(n,r))[0]?.
actor??null}player(t){return this.#e()?.population.players.get(t)??null}random(){return this.#e()?.prediction.predictor.stepper.call?.random()??Math.random()}uniform(t,e){
return t+(e-t)*this.random()}randint(t,e){let n=e-t+1;if(![t,n].every(Number.isSafeInteger)||n<1)throw new p(`randint takes two whole numbers, the lower first; \
not ${t} and ${e}`);for(let r=2**n.toString(2).length;;){let i=Math.floor(this.random()*r);if(i<n)return t+i}}choice(t){if(!t.length)throw new p("choice needs s\
omething to choose from");return t[this.randint(0,t.length-1)]}rewind(t,e){let n=this.#e()?.prediction;return n?n.stage.rewind(t?.id===this.#t.playerId,n.viewTick,
e):e()}spawn(t,e={},{owner:n,parent:r}={}){let i=this.#e();if(!i)throw new p("world.spawn is for a simulate or step function");let{game:o,layouts:a}=i.catalog,l=a.
find(h=>h.name===t)??X(o,"actor class",t,a),c=(r?r.owner:n)?.id??0;return i.prediction.stage.spawn(l,e,c,Math.max(r?.id??0,0)).actor}despawn(t){this.#e()?.prediction.
stage.despawn(gn(t))}};var Zn=16,Ci=.5,Ui=.1,tr=["joined","spawned","despawned","playerJoined","playerLeft","mapLoaded","snapshot","block","reconnecting","resumed","disconnected"],Ce=class{world;joined;codebook=new Wt;maxRewindS;predicting=!0;interpolating=!0;#t;#e;#n;#r;#i=null;#s=[];#o=null;#a=-1/0;#l=!1;constructor(t){
if(this.maxRewindS=t.maxRewindS??Ci,!(this.maxRewindS>=0))throw new p("maxRewindS must be 0 or more");this.#t=t.clock??(()=>performance.now()/1e3),this.#e=new _t(
t.onError??(r=>console.error(r)));let e=()=>{let r=this.#t();this.#l||r-this.#a>Ui&&r-this.#n.now>Zn/2e3&&this.#d()},n=t.dial??an(t);this.#n=new We(t,n,this.#e,
t.clock?()=>{}:e,this.#c.bind(this)),this.world=new Ne(this.#n,()=>this.#i),this.joined=new Promise((r,i)=>{this.#e.add("joined",r),this.#e.add("disconnected",({
text:o,cause:a})=>{this.#i?.end(`disconnected: ${o}`),i(new(a==="refused"?H:_)(o))})}),this.joined.catch(()=>{}),t.clock||(this.#r=setInterval(e,Zn)),(t.leaveWithPage??
!0)&&globalThis.addEventListener?.("pagehide",this.#m)}#c(t,e){this.#i&&(this.#i.end("the server restarted from a save"),this.#i.clear(),this.#o=this.controls);
let n=new Te(t,e,this.#n,this);this.#i=n;for(let r of this.#s.splice(0))this.#e.guard(()=>r(n.catalog));this.#e.guard(()=>n.prediction.setControls(this.#o))}get player(){
return this.#i?.replica.player??null}get reason(){return this.#n.reason}get serverTimeS(){return this.#n.clock?.timeS(this.#n.now)??0}get controls(){return this.#i?
this.#i.prediction.controls:this.#o}set controls(t){this.#i?.prediction.setControls(t),this.#o=t}get stats(){let{transport:t,bytesSent:e,bytesReceived:n,connection:r}=this.#n.
dialer,{predictor:i,tickS:o=0,ahead:a,behind:l}=this.#i?.prediction??{},c=i?.corrections??0,{rttS:h=0,loss:d=0}=r?.recovery??{},[u,f]=[a?.offset??0,0-(l?.offset??
0)].map(b=>b*o*1e3);return{transport:t,rttMs:h*1e3,loss:d,bytesSent:e,bytesReceived:n,corrections:c,leadMs:u,delayMs:f}}update(){if(this.#l)throw new p("update(\
) was called from inside an update");this.#a=this.#t(),this.#d()}#d(){let t=this.#n;this.#l=!0;try{t.finished||t.receive(this.#t()),t.reason||this.#i?.update(),
t.finished||t.send()}catch(e){let n=e instanceof m?e.message:`sent something unreadable (${e})`;t.close({text:`protocol error: the server ${n}`,cause:"protocol"}),
t.finish()}this.#l=!1,t.finished&&this.#p()}#h(t){this.#i?t(this.#i.catalog):this.#s.push(t)}#u(t,e,n){return this.#e.add(n?.drawn?yt(t):t,e)}on(t,e,n){if(!tr.includes(
t))throw new p(`there is no event ${t}; there are ${tr.join(", ")}`);if(n?.drawn&&t!=="spawned"&&t!=="despawned")throw new p(`drawn is for calls, messages, chan\
ges, spawned and despawned; ${t} is not drawn`);return this.#u(t,e,n)}onChange(t,e,n,r){return this.#h(i=>{let{fields:o}=i.under(t)[0];return o.some(a=>a.name===
e)||X(t,"field",e,o)}),this.#u(St(t,e),n,r)}onCall(t,e,n,r){return this.#h(i=>{let o=i.under(t)[0].calls.filter(({toServer:a})=>!a);return o.some(a=>a.name===e)||
X(t,"call to clients",e,o)}),this.#u(ze(t,e),n,r)}onMessage(t,e,n){return this.#h(r=>r.message(t)),this.#u(He(t),e,n)}predict(t,e={}){let n=cn(e);this.#h(r=>hn(
r,t,n)),this.codebook.add(t,n)}send(t,e={},{reliable:n=!0}={}){if(!this.#i?.replica.player)throw new p("the client has not joined; await client.joined first");this.#i.
post.message(t,e,n)}upload(t,e=""){if(!this.player||this.reason)throw new p("the client is not in the game; await client.joined first");if(!this.#i?.bulk)throw new p(
"the game has no bulk channel; add Bulk() to its services");return this.#i.bulk.outbox.add(t,e)}close(t="the player left"){this.#n.close({text:t,cause:"closed"}),
this.#n.finished&&this.#p()}#m=()=>{this.close(),this.#n.finish()};#p(){clearInterval(this.#r),globalThis.removeEventListener?.("pagehide",this.#m)}};function cc(s={}){return new Ce(s)}export{v as FieldError,L as LimitError,m as ProtocolError,H as Refused,ft as RequestFailed,_ as TickwireError,p as UsageError,cc as connect};
