// The tickwire browser client, built from clients/js. MIT licence.
var _=class extends Error{name="TickwireError"},v=class extends _{name="FieldError"},L=class extends _{name="LimitError"},p=class extends _{name="UsageError"},m=class extends _{name="\
ProtocolError"},H=class extends _{name="Refused"},ft=class extends _{name="RequestFailed"};var yt=s=>`drawn ${s}`,_t=class{constructor(t){this.report=t}report;#t=new Map;add(t,e){return this.#t.set(t,[...this.#t.get(t)??[],e]),()=>{this.#t.set(t,this.#t.
get(t)?.filter(n=>n!==e)??[])}}has(t){return!!this.#t.get(t)?.length}emit(t,...e){for(let n of this.#t.get(t)??[])this.guard(()=>n(...e))}clear(){this.#t.clear()}guard(t){
try{t()}catch(e){this.report(e)}}};function sn(s,t){let e=new WebSocket(s),n=setTimeout(()=>e.close(),5e3);e.binaryType="arraybuffer",e.onmessage=({data:i})=>t.received(new Uint8Array(i)),e.onclose=
({code:i})=>{clearTimeout(n),t.lost(`the WebSocket to ${s} closed with code ${i}`)},e.onopen=()=>{clearTimeout(n),t.opened({transport:"websocket",reliable:!0,send(i){
e.readyState===e.OPEN&&e.bufferedAmount<1048576&&e.send(i)},close:()=>e.close()})}}var tt=new TextEncoder,bt=new TextDecoder("utf-8",{ignoreBOM:!0});function Lt(s){return Uint8Array.from(s.match(/../g)??[],t=>Number.parseInt(t,16))}function Dt(s,t){
return t.every((e,n)=>s[n]===e)}function et(s){return new DataView(s.buffer,s.byteOffset,s.length)}var E=class{length=0;#t=new Uint8Array(64);#e(t){if(this.length+
t>this.#t.length){let e=new Uint8Array(Math.max(2*this.#t.length,this.length+t));e.set(this.#t),this.#t=e}return this.length+=t,this.length-t}byte(t){let e=this.#e(
1);return this.#t[e]=t,this}bytes(t){let e=this.#e(t.length);return this.#t.set(t,e),this}view(t){let e=this.#e(t);return new DataView(this.#t.buffer,e,t)}varint(t){
let e=t;for(;e>=128;e=Math.floor(e/128))this.byte(e%128+128);return this.byte(e)}sized(t){return this.varint(t.length).bytes(t)}finish(){return this.#t.subarray(
0,this.length)}},N=class{constructor(t,e=0){this.data=t;this.position=e}data;position;get left(){return this.data.length-this.position}byte(){if(this.left<1)throw new m(
"sent a frame that is cut short");return this.data[this.position++]}take(t){if(t>this.left)throw new m("sent a frame that is cut short");return this.position+=t,
this.data.subarray(this.position-t,this.position)}varint(){let t=0;for(let e=0;e<56;e+=7){let n=this.byte();if(t+=(n&127)*2**e,n<128)return t}throw new m("sent \
a number longer than 8 bytes")}sized(){return this.take(this.varint())}};var ii=2500,ri=100,wt=256;async function an(s,t){if(typeof WebTransport>"u")throw new Error("there is no WebTransport here; it needs a recent browser, and a pag\
e from https or localhost");let[e,n]=s.replace(/^wt:/,"https:").split("#key="),i=new WebTransport(e,n?{serverCertificateHashes:[{algorithm:"sha-256",value:Lt(n)}]}:
{}),r=i.closed.then(()=>"the WebTransport session was closed",String),o=setTimeout(()=>i.close(),ii);await i.ready.finally(()=>clearTimeout(o));let a=Object.assign(
i.datagrams,{incomingHighWaterMark:wt,incomingMaxBufferedDatagrams:wt,outgoingHighWaterMark:wt,outgoingMaxBufferedDatagrams:wt}),l=(a.createWritable?.()??a.writable).
getWriter();t.opened({transport:"webtransport",reliable:!1,send(h){(l.desiredSize??-1/0)>-wt&&l.write(h).catch(on)},close:()=>{setTimeout(()=>i.close(),ri)}});let c=si(
a.readable.getReader(),t).catch(on);Promise.all([r,c]).then(([h])=>t.lost(h))}async function si(s,t){for(let e=await s.read();!e.done;e=await s.read())t.received(
e.value)}function on(){}var oi=2e3,ln=["auto","webtransport","websocket"],ai=/^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;function cn({url:s=globalThis.location?.origin,transport:t="\
auto",token:e,options:n}){if(!ln.includes(t))throw new p(`transport is one of ${ln}, not ${t}`);if(!/^(https?|wss?|wt):\/\/[^/]/.test(s))throw new p(`url must s\
tart with http://, https://, ws://, wss:// or wt://, not ${s}`);let i=s.startsWith("wt:")?s:null,r=new URL(s.replace(/^ws/,"http").replace(/#.*/,"")),o=/^(https|wss|wt):/.
test(s)||ai.test(r.hostname)||s.endsWith("#key=any"),a=e?"the token":n?.reservation?"the reservation's ticket":"";if(a&&!o)throw new p(`${r.origin} does not pro\
ve who it is, so anyone on the way could take ${a}; use https:// or wss://, which have TLS, or end the url in #key=any to accept whoever answers`);let l=t!=="we\
btransport"&&!i,c=!1;async function h(d){let{webtransport:u,refusal:f}=i?{webtransport:i,refusal:""}:await li(r);if(f)return d.lost(f,!0);if(!l||u&&t==="auto"&&
!c)try{if(!u)throw new Error(`${r} offers no WebTransport`);return c=!0,await an(u,{...d,received(b){c=!1,d.received(b)}})}catch(b){if(!l)throw b}sn(r.href.replace(
/^http/,"ws"),d)}return d=>{h(d).catch(u=>d.lost(String(u)))}}async function li(s){try{let t=`${s.origin}${s.pathname.replace(/\/$/,"")}/tickwire.json`,e=globalThis.
location?`?origin=${encodeURIComponent(location.origin)}`:"",n=await fetch(t+e,{signal:AbortSignal.timeout(oi)}),i=await n.text();return n.status===403&&i.includes(
"?origins=")?{refusal:i.trim()}:{...JSON.parse(i)}}catch{return{}}}var hn=["owner","everyone","nobody"],Wt=class{revision=0;#t=new Map;#e=new WeakMap;#n=new Set;add(t,e){this.#t.set(t,{...this.#t.get(t),...e}),this.#e=new WeakMap,
this.revision++}of(t){if(!this.#e.has(t)){let e=t.lineage.flatMap(n=>this.#t.get(n)??[]).reverse();this.#e.set(t,e.length?Object.assign({},...e):null)}return this.#e.
get(t)??null}warnOfMissing({name:t,controls:e}){this.#n.has(t)||(this.#n.add(t),console.warn(`tickwire: the server expects this client to predict ${t}, so it do\
es not rewind it for hits. It is drawn in the past until you call client.predict("${t}", { ${e?"simulate":"step"} }); or declare the class with predicted_by="no\
body".`))}};function dn(s){if(typeof s=="function")return{simulate:s};if(typeof s!="object"||!s)throw new p("predict takes a function, or { simulate, step }");let t=Object.
entries(s).filter(([,e])=>e!==void 0);for(let[e,n]of t)if(e==="simulate"||e==="step"){if(typeof n!="function")throw new p(`${e} must be a function`)}else{if(e!==
"predictedBy")throw new p(`predict has no option ${e}; it has simulate, step, predictedBy`);if(!hn.includes(n))throw new p(`predictedBy is one of ${hn.join(", ")}\
, not ${n}`)}return Object.fromEntries(t)}function un(s,t,{simulate:e}){let n=s.under(t);if(e&&!n.some(({controls:i})=>i))throw new p(`${t} has no simulate meth\
od`);if(!e&&!n.some(({predicted:i})=>i.length))throw new p(`${t} has no field with predicted=True, so nothing of it runs ahead`)}var Nt=new DataView(new ArrayBuffer(8));function j(s){return Number.isSafeInteger(Number(s))?Number(s):s}function Ct(s){return Nt.setBigInt64(0,BigInt(s)),Nt.getFloat64(
0)}function mn(s){return Nt.setFloat64(0,s),j(Nt.getBigInt64(0))}var yn=256,nt=class{constructor(t){this.value=t}value};function w(s,t=new E){return Be(t,s,0),t.finish()}function A(s){let t=new N(s),e=bn(t,0);if(t.left)throw new m(
"sent bytes after the end of a message");return e}function Be(s,t,e){if(e>yn)throw new v("a value is nested too deeply to be sent");if(t==null)s.byte(192);else if(typeof t==
"boolean")s.byte(t?195:194);else if(typeof t=="bigint"||Number.isSafeInteger(t)&&!Object.is(t,-0))ci(s,BigInt(t));else if(typeof t=="number"||t instanceof nt)s.
byte(203).view(8).setFloat64(0,t instanceof nt?t.value:t);else if(typeof t=="string"){let n=tt.encode(t);Ut(s,n.length,32,160,217,218).bytes(n)}else if(t instanceof
Uint8Array)Ut(s,t.length,0,0,196,197).bytes(t);else if(Array.isArray(t)){Ut(s,t.length,16,144,0,220);for(let n of t)Be(s,n,e+1)}else if([Object.prototype,null].
includes(Object.getPrototypeOf(t))){let n=Object.entries(t);Ut(s,n.length,16,128,0,222);for(let i of n.flat())Be(s,i,e+1)}else throw new v(`${String(t)} is not \
plain data, so it cannot be sent`)}function Ut(s,t,e,n,i,r){return t<e?s.byte(n+t):t<256&&i?s.byte(i).byte(t):t<65536?s.byte(r).view(2).setUint16(0,t):(s.byte(r+
1),s.view(4).setUint32(0,t)),s}function ci(s,t){if(t>=-32n&&t<128n){s.byte(Number(t)&255);return}let e=t<0n?BigInt.asIntN:BigInt.asUintN,n=[8,16,32,64].findIndex(
i=>e(i,t)===t);if(n<0)throw new v(`${t} does not fit in 64 bits`);s.byte((t<0n?208:204)+n);for(let i=(8<<n)-8;i>=0;i-=8)s.byte(Number(t>>BigInt(i)&0xffn))}function bn(s,t){
if(t>yn)throw new m("sent a value that is nested too deeply");let e=s.byte(),n=i=>Number(pn(s,i,!1));if(e<128)return e;if(e<144)return fn(s,e-128,t);if(e<160)return Fe(
s,e-144,t);if(e<192)return bt.decode(s.take(e-160));if(e>=224)return e-256;if(e===192)return null;if(e===194||e===195)return e===195;if(e>=196&&e<=198)return new Uint8Array(
s.take(n(e-196)));if(e===202)return et(s.take(4)).getFloat32(0);if(e===203)return et(s.take(8)).getFloat64(0);if(e>=204&&e<=211)return pn(s,e&3,e>=208);if(e>=217&&
e<=219)return bt.decode(s.take(n(e-217)));if(e===220||e===221)return Fe(s,n(e-219),t);if(e===222||e===223)return fn(s,n(e-221),t);throw new m(`sent the MessageP\
ack type ${e}, which this client does not read`)}function pn(s,t,e){let n=et(s.take(1<<t));return t===0?e?n.getInt8(0):n.getUint8(0):t===1?e?n.getInt16(0):n.getUint16(
0):t===2?e?n.getInt32(0):n.getUint32(0):j(e?n.getBigInt64(0):n.getBigUint64(0))}function Fe(s,t,e){if(t>s.left)throw new m("sent a message that is cut short");return Array.
from({length:t},()=>bn(s,e+1))}function fn(s,t,e){let n=Fe(s,2*t,e);return Object.fromEntries(Array.from({length:t},(i,r)=>[String(n[2*r]),n[2*r+1]]))}var it=()=>null,rt=64;function gt([s,t]=[0,rt],e=1){return[s+e,t]}var x=class{constructor(t){this.label=t}label;toWire(t){return t}fromWire(t,e){return this.check(
t)}wrong(t,e){let n=typeof e=="object"&&e?Object.prototype.toString.call(e):String(e);throw new v(`${this.label} must be ${t}, not ${typeof e} ${n.slice(0,40)}`)}checkLength(t,e=1/0){
if(t>e)throw new v(`${this.label} has length ${t}, above its max_length of ${e}`)}};function y(s,t){if(s===t)return!0;if(typeof s!="object"||typeof t!="object"||
!s||!t)return!1;if(Symbol.iterator in s&&Symbol.iterator in t){let[e,n]=[[...s],[...t]];return e.length===n.length&&e.every((i,r)=>y(i,n[r]))}return[s,t].every(
e=>e.constructor===Object)&&y(Object.entries(s),Object.entries(t))}var kt=class extends x{constructor(e,n){super(e);this.type=n}type;zero(){return new Uint8Array}check(e){return e instanceof Uint8Array||this.wrong("a Uint8Array",
e),this.checkLength(e.length,this.type.max_length),new Uint8Array(e)}},Bt=class extends kt{zero(){return""}check(t){return typeof t!="string"&&this.wrong("a str\
ing",t),t.length>(this.type.max_length??1/0)&&this.checkLength([...t].length,this.type.max_length),t}},V=class{},q=class extends x{constructor(e,n){super(e);this.
target=n}target;zero(){return null}check(e){return e===null||e instanceof V&&e.$is(this.target)?e:this.wrong(`a ${this.target} or null`,e)}toWire(e){return e instanceof
V&&e.alive?Math.max(e.id,0):0}fromWire(e,n){return e?n(e,this.target==="Player"):null}},Ft=class extends x{constructor(e,n){super(e);this.values=n}values;zero(){
return this.values[0]}check(e){return this.values.includes(e)?e:this.wrong(`one of ${this.values.join(", ")}`,e)}toWire(e){return this.values.indexOf(e)}fromWire(e){
return this.check(this.values[e])}};var G=class extends x{constructor(e,n,i){super(e);this.item=n;this.maxLength=i}item;maxLength;itemsOf(e){return Array.isArray(e)||e instanceof Set?[...e]:this.wrong(
"an array or a Set",e)}build(e){return e}zero(){return this.build([])}check(e,n){let i=this.itemsOf(e);return this.checkLength(i.length,this.maxLength),this.build(
i.map(r=>this.item.check(r,gt(n))))}toWire(e){return this.itemsOf(e).map(n=>this.item.toWire(n))}fromWire(e,n){return this.build(e.map(i=>this.item.fromWire(i,n)))}},
$t=class extends G{build(t){return new Set(this.item instanceof q?t.filter(Boolean):t)}},jt=class extends G{constructor(e,n,i,r){super(e,new vt(e,[n,i]),r);this.
key=n}key;check(e,n){return super.check(e,gt(n,-1))}itemsOf(e){return e instanceof Map?[...e]:this.wrong("a Map",e)}build(e){let n=e;return new Map(this.key instanceof
q?n.filter(([i])=>i):n)}},vt=class extends x{constructor(e,n){super(e);this.kinds=n}kinds;zero(){return this.kinds.map(e=>e.zero())}check(e,n){let i=this.kinds.
length;return(!Array.isArray(e)||e.length!==i)&&this.wrong(`an array of ${i} values`,e),this.kinds.map((r,o)=>r.check(e[o],gt(n)))}toWire(e){return this.kinds.map(
(n,i)=>n.toWire(e[i]))}fromWire(e,n){return this.kinds.map((i,r)=>i.fromWire(e[r],n))}},Kt=class extends x{constructor(e){super(e.label);this.kind=e}kind;zero(){
return null}check(e,n){return e===null?null:this.kind.check(e,n)}toWire(e){return e===null?null:this.kind.toWire(e)}fromWire(e,n){return e===null?null:this.kind.
fromWire(e,n)}},st=class extends x{constructor(e,n,i=!1){super(e);this.name=e;this.fields=n;this.recursive=i}name;fields;recursive;#t(e){return Object.fromEntries(
this.fields.map((n,i)=>[n.name,e(n,i)]))}zero(){return this.#t(e=>e.default())}check(e,n){(typeof e!="object"||!e||Symbol.iterator in e)&&this.wrong("an object",
e);let[i,r]=gt(n);if(this.recursive&&i>Math.min(r,rt))throw new L(`${this.label} is nested too deeply, over the limit nesting=${Math.min(r,rt)}`);let o=this.fields.
map(l=>l.name),a=Object.keys(e).find(l=>l!=="$type"&&!o.includes(l));if(a)throw new v(`${this.label} has no field ${a}; it has ${o.join(", ")}`);return this.#t(
l=>{let c=Object.hasOwn(e,l.name)?e[l.name]:void 0;return c===void 0&&!this.recursive?l.default():l.kind.check(c===void 0?l.default():c,[i,r])})}toWire(e){return this.
fields.map(({name:n,kind:i})=>i.toWire(e[n]))}fromWire(e,n){return this.#t(({kind:i},r)=>i.fromWire(e[r],n))}},zt=class extends x{constructor(e,n,i=0){super(e);
this.choices=n;this.zeroPosition=i}choices;zeroPosition;#t(e){let n=this.choices.map(({name:r})=>r),i=n.indexOf(e?.$type??"");return i<0?this.wrong(`an object w\
hose $type is one of ${n.join(", ")}`,e):i}zero(){return this.check({$type:this.choices[this.zeroPosition].name})}check(e,n){let i=this.choices[this.#t(e)];return{
$type:i.name,...i.check(e,n)}}toWire(e){let n=this.#t(e);return[n,this.choices[n].toWire(e)]}fromWire(e,n){let[i,r]=e;return{$type:this.choices[i].name,...this.
choices[i].fromWire(r,n)}}};function O(s,t,e){return Math.min(Math.max(s,t),e)}function K(s){return[...s].sort((t,e)=>t-e)}function P(s,t,e){s.push(t)>e&&s.shift()}function Y(s,t){return s.
reduce((e,n,i)=>e+n*t[i],0)}function ot(s){let t=Math.sqrt(Y(s,s))||1;return s.map(e=>e/t)}var hi=2**52,di=["x","y","z","w"],C=class extends x{size=1;toWords(t){return[this.toWire(t)]}fromWords(t,e){return this.fromWire(t[e],it)}},Ht=class extends C{zero(){
return!1}check(t){return typeof t=="boolean"||t===0||t===1?!!t:this.wrong("a boolean",t)}toWords(t){return[Number(t)]}};function wn(s,t,e,n,i){if(e>=n&&e<=i)return e;
let[r,o]=e>i?["above its max",t.max]:["below its min",t.min];if(o===void 0)throw new v(`${s} is ${e}, too far from zero to be sent`);if(!t.clamp)throw new v(`${s}\
 is ${e}, ${r} of ${o}`);return o}var Gt=class extends C{constructor(e,n){super(e);this.type=n;this.#t=[n.min,n.max].every(i=>Number.isSafeInteger(i??0))?Number:
BigInt}type;#t;zero(){let{min:e=0,max:n=0}=this.type;return e>0?this.#t(e):this.#t(n>=0?0n:n)}check(e){typeof e!="bigint"&&!Number.isInteger(e)&&this.wrong("a w\
hole number",e);let{min:n=-(2n**63n),max:i=2n**63n-1n}=this.type;return this.#t(wn(this.label,this.type,e,n,i))}toWire(e){return j(BigInt(e))}},U=class extends C{constructor(e,n){
super(e);this.type=n;let i=n.step?1/n.step:0;this.scale=Math.abs(i-Math.round(i))<=1e-12*i?Math.round(i):i;let r=n.step?hi*n.step:Number.MAX_VALUE;this.low=Number(
n.min??-r),this.high=Number(n.max??r),this.#t=Math.floor(this.low*this.scale+1e-9)+0,this.#e=Math.ceil(this.high*this.scale-1e-9)+0,this.isRotation=n.type==="qu\
at"}type;scale;low;high;isRotation;#t;#e;zero(){return this.join(this.isRotation?[0,0,0,1]:Array(this.size).fill(O(0,this.low,this.high)))}check(e){let n=this.split(
e).map(r=>(Number.isFinite(r)||this.wrong(this.size>1?"made of finite numbers":"a finite number",r),Number(wn(this.label,this.type,r,this.low,this.high))));if(!this.
isRotation)return this.join(n);let i=Y(n,n);if(!i)throw new v(`${this.label} is all zeros, which is no rotation`);return this.join(Math.abs(i-1)<1e-9?n:ot(n))}#n(e){
return this.scale?e>=this.high?this.#e:e<=this.low?this.#t:Math.floor(e*this.scale+.5):e}#i(e){if(!this.scale)return[...e];let n=e.map(i=>i>=this.#e?this.high:i<=
this.#t?this.low:i/this.scale);return this.isRotation?ot(n):n}toWire(e){let n=this.split(e).map(i=>this.#n(i));return this.size>1?n:n[0]}fromWire(e){return this.
join(this.#i((this.size>1?e:[e]).map(Number)))}toWords(e){return this.split(e).map(n=>this.scale?this.#n(n):mn(n))}components(e,n){return this.#i(e.slice(n,n+this.
size).map(this.scale?Number:Ct))}fromWords(e,n){return this.join(this.components(e,n))}},Yt=class extends U{split(t){return[t]}join(t){return t[0]}},at=class extends U{constructor(e,n,i){
super(e,n);this.size=i}size;split(e){if(Array.isArray(e)&&e.length===this.size)return e;let n=di.slice(0,this.size);return(typeof e!="object"||!e||Array.isArray(
e))&&this.wrong(`{${n}}`,e),n.map(i=>e[i])}join([e,n,i,r]){return this.size===2?{x:e,y:n}:this.size===3?{x:e,y:n,z:i}:{x:e,y:n,z:i,w:r}}},Vt=class extends C{constructor(e,n){
super(e);this.type=n;this.#t=new Map(Object.entries(n.members))}type;#t;zero(){return this.type.flags?[]:[...this.#t.keys()][0]}check(e){return this.fromWire(this.
toWire(e))}#e(e){return this.#t.get(e)??this.wrong(`one of ${[...this.#t.keys()].join(", ")}`,e)}toWire(e){return this.type.flags?(Array.isArray(e)||this.wrong(
`an array of ${this.type.name} names`,e),j(e.reduce((n,i)=>n|BigInt(this.#e(i)),0n))):this.#e(e)}fromWire(e){let n=[...this.#t];return this.type.flags?n.filter(
([,i])=>BigInt(i)&BigInt(e)).map(([i])=>i):n.find(([,i])=>i===e)?.[0]??this.wrong(`a member of ${this.type.name}`,e)}};function qt(s,t,e=[]){let n=i=>qt(s,i,e);switch(t.type){case"bool":return new Ht(s);case"int":return new Gt(s,t);case"float":return new Yt(s,t);case"vec2":return new at(
s,t,2);case"vec3":return new at(s,t,3);case"quat":return new at(s,t,4);case"enum":return new Vt(s,t);case"literal":return new Ft(s,t.values);case"str":return new Bt(
s,t);case"bytes":return new kt(s,t);case"reference":return new q(s,t.target);case"list":case"tuple":return new G(s,n(t.item),t.max_length);case"set":case"frozen\
set":return new $t(s,n(t.item),t.max_length);case"dict":return new jt(s,n(t.key),n(t.value),t.max_length);case"fixed":return new vt(s,t.items.map(n));case"optio\
nal":return new Kt(n(t.item));case"struct":return Et(t.name,t.fields,t.linked);case"link":return e[t.to];case"choice":return new zt(s,t.items.map(n),t.zero);default:
throw new m(`declares ${s} as ${t.type}, which this client does not know; update it`)}}function Et(s,t,e){let n=[{name:s,fields:t},...e??[]].map(r=>({...r,made:[]})),
i=n.map(r=>new st(r.name,r.made,!!e));for(let r of n)r.made.push(...Object.entries(r.fields).map(o=>$e(r.name,...o,i)));return i[0]}function $e(s,t,e,n=[]){let i=qt(
`${s}.${t}`,e,n),r=e.default===void 0?void 0:A(Lt(e.default));return{name:t,kind:i,press:e.press??!1,default:()=>r===void 0?i.zero():i.fromWire(r,it)}}function je({
type:s,item:t,key:e,value:n,items:i=[],fields:r={},linked:o=[]}){let a=[t,e,n,...i,...Object.values(r),...o];return s==="reference"||a.some(l=>l&&je(l))}var T={PREDICTORS:0,INPUT:1,SEED:2,SIZE:3},gn=-1,S={OWNER:1,EVERYONE:2,NOBODY:3},Ke=class{constructor(t,e,n){this.name=t;this.number=n;this.lineage=[t,...e.bases],
this.controls=e.controls&&Et(e.controls.name,e.controls.fields,e.controls.linked),this.#e([0,0]);let i=0;for(let[r,o]of Object.entries(e.fields)){let a=$e(t,r,o),
{kind:l}=a,c=l instanceof C?this.#e(l.toWords(a.default())):this.#t(i++,0),{smooth:h=!1,predicted:d=!1}=o,u=je(o);r.startsWith("_")||this.fields.push({...a,...c,
smooth:h,predicted:d,refers:u,shadow:-1}),r==="_controls"&&(this.forwarded=c.first)}if(this.smooth=this.fields.filter(r=>r.smooth),this.predicted=this.fields.filter(
r=>r.predicted),this.controls||this.predicted.length){this.exact=this.defaults.length;let r=T.SIZE;for(let o of this.predicted)o.kind instanceof U&&o.kind.scale&&
(o.shadow=this.exact+r,r+=o.size);this.#e(Array(r).fill(0))}this.calls=Object.entries(e.calls).map(([r,o],a)=>({name:r,number:a,route:o.route,reliable:o.reliable,
toServer:o.route==="server"||o.route==="request",parameters:Et(`${t}.${r}`,o.arguments),required:[...Object.values(o.arguments),{default:""}].findIndex(l=>"defa\
ult"in l),result:o.result?qt(`the result of ${t}.${r}`,o.result):null}))}name;number;lineage;parts=[];fields=[];smooth;predicted;forwarded=-1;defaults=[];exact=-1;controls;calls;#t(t,e){
let n={number:this.parts.length,first:t,size:e};return this.parts.push(n),n}#e(t){return this.#t(this.defaults.push(...t)-t.length,t.length)}},Xt=class{constructor(t,e){
this.game=t;let{actors:n,messages:i,history:r}=e.services.replication;this.layouts=Object.entries(n).map((o,a)=>new Ke(...o,a)),this.messages=Object.entries(i).
map(([o,a])=>Et(o,a.fields,a.linked)),this.depth=r,this.classBits=32-Math.clz32(Math.max(this.layouts.length-1,0));for(let{controls:o}of this.layouts)o&&!this.inputs.
some(({name:a})=>a===o.name)&&this.inputs.push(o)}game;layouts;messages;inputs=[];depth;classBits;under(t){let e=this.layouts.filter(({lineage:n})=>n.includes(t));
return e.length?e:X(this.game,"actor class",t,this.layouts)}message(t){return this.messages.find(e=>e.name===t)??X(this.game,"message",t,this.messages)}};function X(s,t,e,n){
let i=n.map(r=>r.name).join(", ")||"none";throw new p(`${s} has no ${t} ${e}; it has ${i}`)}function I({words:s}){let t=Number(s[0]),e=t%2**20;return{possessed:(e&1)===1,interval:(e>>1&2047)+1,teleports:e>>12,ownerId:(t-e)/2**20}}var lt=class{constructor(t){
this.depth=t}depth;versions=[];get newest(){return this.versions[this.versions.length-1]}find(t){let e=this.versions.length-1;for(;e>=0&&this.versions[e].tick>t;)
e--;return e}madeAt(t){let e=this.versions[this.find(t)];return e?.tick===t?e:void 0}confirm(t,e){let n=this.madeAt(t);return n&&(n.heldUntil=Math.max(n.heldUntil,
e)),n!==void 0}store(t){let e=this.find(t.tick);e<0&&this.versions.length||(this.versions.splice(e+1,0,t),this.versions.length>this.depth&&this.versions.shift())}};
function ze(s,t,e,n){let i=s.flag(),r=i&&!s.flag(),o=t-s.count()+1;if(r)return n?.confirm(o,t)??!0;let a=i?1/0:o-s.count(),l=i?n?.newest:n?.madeAt(a),c=i?null:e.
parts.map(()=>s.flag()),h=n!==void 0&&(i||l!==void 0),d={tick:o,heldUntil:t,words:[],objects:[],hidden:[]};return e.parts.forEach(({first:u,size:f},b)=>{let D=c?
c[b]:s.flag(),$=(D?!i:!i||s.flag())?l:void 0;d.hidden[b]=!D&&($?.hidden[b]??!0);for(let pt=u;pt<u+f;pt++)d.words[pt]=D?s.word($?.words[pt]??0):($?.words??e.defaults)[pt];
if(f)return;let It=D?s.bytes():null;d.objects[u]=It&&h?ui(e,u,$?.objects[u],It):$?.objects[u]}),!n||n.confirm(o,t)?!0:(h&&n.store(d),h)}function ui(s,t,e,n){return s.
fields.find(({first:r,size:o})=>!o&&r===t)?.kind instanceof G?mi(e??[],A(n)):A(n)}function mi(s,t){return t.flatMap(([e,n=0])=>{if(Array.isArray(e))return e;if(!(e>=
0&&n>=0&&e+n<=s.length))throw new m("sent a malformed edit");return s.slice(e,e+n)})}var St=(s,t)=>`change ${s}.${t}`,Jt=class{constructor(t,e){this.population=t;this.handlers=e}population;handlers;mine=new Set;#t=new Map;#e=new Set;#n=[];#i=[];flush(){
let{touched:t}=this.population,e=new Set([...this.#e,...t]);t.clear(),this.publish([...e]),this.#r(this.#n,!0)}flushHeld(){this.#r(this.#i,!1)}#r(t,e){for(let[n,
i,r]of t.splice(0)){if(!n.alive)continue;let o={[i.name]:n.confirmed[i.name]},a=e&&!(i.predicted&&this.population.hooks?.isShownAhead(n));for(let l of n.layout.
lineage){let[c,h]=[St(l,i.name),[n.actor,r]];a&&this.population.hooks?.whenDrawn(n,n.history.newest.tick,c,h,o),this.handlers.emit(c,...h)}}}publish(t){let e=t.
map(({link:n})=>n);for(let n of t)this.#s(n);for(let[n,i]of t.entries())this.population.hooks?.updated(i,e[n])}#s(t){let{shown:e,confirmed:n,history:i,layout:r}=t,
o=i.newest,a=this.#e.delete(t);if(o===e&&!a)return;t.shown=o,t.link=I(o),t.parentId=Number(o.words[1]),t.isMine?this.mine.add(t):this.mine.delete(t);let l=!e||a||
o.objects.some((h,d)=>h!==e.objects[d]);l&&this.#a(t);let c=this.#o(t);for(let h of r.fields){let d=n[h.name],u=!e||pi(h,e,o);if(!(u||h.shadow>=0||l&&!h.size&&h.
refers))continue;let f=fi(h,o,r.exact,c);if(e&&!h.size&&y(d,f))continue;n[h.name]=f;let b=t.held&&h.predicted;b?t.relinked||=h.refers:t.values[h.name]=f,e&&(u||
!h.size)&&(b?this.#i:this.#n).push([t,h,d])}}#o(t){return(e,n)=>{let i=n?-e:e;return t.targets.add(i),this.#t.set(i,(this.#t.get(i)??new Set).add(t)),this.population.
find(e,n)}}#a(t){for(let e of t.targets){let n=this.#t.get(e);n?.delete(t)&&!n.size&&this.#t.delete(e)}t.targets.clear()}cameOrWent(t,e){for(let n of this.#t.get(
e?-t:t)??[])this.#e.add(n)}forget(t){this.#a(t),this.mine.delete(t),this.#e.delete(t),this.cameOrWent(t.id,!1)}};function pi({first:s,size:t},e,n){if(!t)return e.
objects[s]!==n.objects[s];for(let i=s;i<s+t;i++)if(e.words[i]!==n.words[i])return!0;return!1}function fi(s,{words:t,objects:e},n,i){let{kind:r,first:o,size:a,shadow:l}=s;
return a?l<0||!t[n+T.PREDICTORS]?r.fromWords(t,o):r.join(t.slice(l,l+a).map(Ct)):e[o]===void 0?s.default():r.fromWire(e[o],i)}var Qt=class extends V{constructor(e,n){super();this.id=e;this.name=n}id;name;alive=!0;connected=!0;$is(e){return e==="Player"}},ct=class{constructor(t,e,n,i){this.
id=t;this.layout=e;this.spawnedAt=n;this.around=i;this.actor=new Zt(this)}id;layout;spawnedAt;around;actor;history=new lt(0);values={};confirmed={};shown=null;link=I(
{words:[0]});parentId=0;targets=new Set;held=!1;seed=0;relinked=!1;alive=!0;smoothed=null;get isMine(){return this.link.ownerId===this.around.playerId()}get isPawn(){
return this.link.possessed&&this.layout.controls!==null}get isDriven(){return this.isPawn&&this.isMine}exact(t){return this.layout.exact<0?0:Number(this.shown?.
words[this.layout.exact+t]??0)}get isConcluded(){return this.exact(T.INPUT)===gn}get isMeantToBePredicted(){let t=this.exact(T.PREDICTORS);return t===S.EVERYONE||
t===S.OWNER&&this.isMine}},M=Symbol("entity"),yi=[null,"owner","everyone","nobody"],kn=new WeakMap;function vn(s){if(!(s instanceof Zt))throw new p(`expected an\
 actor, not ${s}`);return s[M]}function bi(s){let t=n=>({enumerable:!0,get(){return this[M].around.read(this[M],n)},set(i){this[M].around.write(this[M],n,i)}}),
e=kn.get(s)??{id:{enumerable:!0,get(){return this[M].id}},...Object.fromEntries(s.fields.map(n=>[n.name,t(n)]))};return kn.set(s,e),e}var Zt=class extends V{$type;constructor(t){
super(),this.$type=t.layout.name,Object.defineProperty(this,M,{value:t}),Object.defineProperties(this,bi(t.layout));for(let e of t.layout.calls.filter(({toServer:n})=>n))
Object.defineProperty(this,e.name,{value:(...n)=>t.around.call(t,e,n)})}$is(t){return t==="Actor"||this[M].layout.lineage.includes(t)}get alive(){return this[M].
alive}get owner(){return this[M].around.find(this[M].link.ownerId,!0)}get role(){let{alive:t,id:e,isDriven:n,isMine:i,held:r}=this[M];return t&&(e<0||n||i&&r)?"\
autonomous":"simulated"}get net(){let t=this[M],{around:e,confirmed:n,parentId:i}=t,r=yi[t.exact(T.PREDICTORS)],o=()=>e.teleport(t);return{parent:e.find(i,!1),confirmed:n,
predictedBy:r,teleport:o}}get smoothed(){let t=this[M],{smooth:e}=t.layout,n=i=>({enumerable:!0,get:()=>t.around.smoothed(t,i)??t.actor[i.name]});return t.smoothed??=
Object.create(t.actor,Object.fromEntries(e.map(i=>[i.name,n(i)]))),t.smoothed}};var k={SPAWN:0,DESPAWN:1,UPDATE:2,CALL:3,MESSAGE:4,REPLY:5,PLAYERS_CAME:6,PLAYERS_LEFT:7,JOINED:8,PLAYERS_STATUS:9,BEAT:10,AT:11},En={ANSWERED:0,REFUSED:1},Sn=5,
te=class{constructor(t,e){this.catalog=t;this.session=e}catalog;session;sent=!1;#t=new Map;#e=0;#n=null;#i=1/0;#r=0;message(t,e,n){let i=this.catalog.message(t),
r=i.toWire(i.check(e,[0,this.session.limits.nesting]));this.#s(k.MESSAGE,[0,this.catalog.messages.indexOf(i),r],n)}call(t,e,n){let{parameters:i}=e;if(n.length>i.
fields.length)throw new v(`${i.name} takes ${i.fields.length} arguments, not ${n.length}`);let r=i.fields.find((c,h)=>h<e.required&&n[h]===void 0);if(r)throw new v(
`${i.name} needs the argument ${r.name}`);let o=Object.fromEntries(n.map((c,h)=>[i.fields[h].name,c])),a=e.route==="request"?++this.#e:0,l=i.toWire(i.check(o,[-1,
this.session.limits.nesting]));return this.#s(k.CALL,[0,t,e.number,l,a],e.reliable),a?new Promise((c,h)=>this.#t.set(a,{call:e,resolve:c,reject:h})):void 0}#s(t,e,n){
let{session:i}=this;if(i.reason)throw new p(`the client is not connected: ${i.reason.text}`);if(this.#n)throw new p(`this actor is gone, since ${this.#n}; get i\
t from the world again`);let r=i.limits.calls_per_s;if(this.#i=Math.min(this.#i+(i.now-this.#r)*r,r*Sn),this.#r=i.now,this.#i<1)throw new L(`${r*Sn} calls in a \
burst is over the limit calls_per_s=${r}`);!n&&!i.connected||(i.channel(n?"stream":"events").send(w(e,new E().byte(t))),this.#i--,this.sent=!0)}settle(t,e,n,i){
let r=this.#t.get(t);e===En.ANSWERED?r?.resolve(r.call.result?.fromWire(n,i)):r?.reject(new(e===En.REFUSED?H:ft)(String(n))),this.#t.delete(t)}end(t){this.#n=t;
for(let{reject:e}of this.#t.values())e(new ft(t));this.#t.clear()}};var wi=256,gi=60,An=3;function Tn(s,t,e){if(s[0]!==k.AT)return[e,s];if(s.length<=An)throw new m("sent a malformed tick");let n=(s[1]|s[2]<<8|s[3]<<16)-t<<8>>8;return[
t+n,s.subarray(1+An)]}var He=(s,t)=>`call ${s}.${t}`,Ge=s=>`message ${s}`,ee=class{constructor(t,e,n){this.population=t;this.post=e;this.handlers=n;this.publisher=
new Jt(t,n)}population;post;handlers;publisher;player=null;beat={paused:!1,worldTick:0,networkTick:0};messageTick=0;completeTick=0;#t=0;#e=[];#n=0;#i=[];worldTickAt(t){
let{paused:e,worldTick:n,networkTick:i}=this.beat;return e?n:n+t-i}receiveStream(t){this.#e.push(t)}receiveEvent(t,e){let n=new N(t);this.#i.push({position:n.varint(),
cameAt:e,data:n.take(n.left)})}apply(t){for(let n of this.#e.splice(0)){for(;this.#i[0]?.position<=this.#n;)this.#r(this.#i.splice(0,1)[0].data,t);this.#n++;let[
i,r]=Tn(n,t,this.#t);this.messageTick=this.#t=i,r.length&&this.#s(r)}this.publisher.flush();let e=this.#i.length>wi;this.#i=this.#i.filter(({position:n,cameAt:i,
data:r})=>!this.#r(r,t,n>this.#n,t-i<gi&&!e))}#r(t,e,n=!1,i=!1){let[r,o]=Tn(t,e,0);if(this.messageTick=r,r&&!o.length)return n||(this.completeTick=Math.max(this.
completeTick,r)),!(n&&i);if(o[0]!==k.UPDATE&&o[0]!==k.DESPAWN)return this.#s(o,n&&i);if(n&&o[0]===k.UPDATE)this.population.readUpdate(o.subarray(1)),this.publisher.
flush();else if(n)for(let a of this.population.readDespawns(o.subarray(1)).values())a&&this.population.hooks?.expectEnd(a,r);return!0}clear(){this.player=null,this.#a(
this.population.remove());for(let t of[...this.population.players.keys()])this.#d(t)}#s(t,e=!1){let[n,i]=[t[0],t.subarray(1)];if(n===k.SPAWN)return this.#o(i),!0;
if(n===k.UPDATE){if(this.population.readUpdate(i))return!0;throw new m("sent a large update against a state that the client does not hold")}return n!==k.PLAYERS_CAME&&
this.publisher.flush(),n===k.DESPAWN?(this.#a(this.population.remove(this.population.readDespawns(i).keys())),!0):this.#c(n,A(i),e)}#o(t){let e=this.population.
readSpawns(t),n=e.filter(({held:i})=>!i);for(let i of e)this.publisher.cameOrWent(i.id,!1);this.publisher.publish(e);for(let i of n)this.population.hooks?.arrive(
i)}#a(t){let e=t.map(({alive:n})=>n);for(let n of t)n.alive=!1,this.publisher.forget(n);for(let[n,i]of t.entries())this.population.hooks?.depart(i,this.messageTick,
e[n])}#l(t,e,n){this.population.hooks?.whenDrawn(t,this.messageTick,e,n),this.handlers.emit(e,...n)}#c(t,e,n){let{population:i,handlers:r}=this,o=!1,a=(l,c)=>{let h=i.
find(l,c);return o||=!h,h};switch(t){case k.MESSAGE:{let l=i.catalog.messages[e[0]],c=l.fromWire(e[1],a);if(n&&o)return!1;this.#l(null,Ge(l.name),[c]);break}case k.
CALL:{let l=i.entities.get(e[0]);if(!l)return!n;let c=l.layout.calls[e[1]],h=Object.values(c.parameters.fromWire(e[2],a));if(n&&o)return!1;for(let d of l.layout.
lineage)this.#l(l,He(d,c.name),[l.actor,...h]);break}case k.REPLY:this.post.settle(e[0],e[1],e[2],a);break;case k.PLAYERS_CAME:for(let[l,c]of e)this.#h(l,c);break;case k.
PLAYERS_STATUS:for(let[l,c,h]of e)Object.assign(i.players.get(l)??{},{name:c,connected:h});break;case k.PLAYERS_LEFT:for(let l of e)this.#d(l);break;case k.BEAT:
this.beat={paused:e[0],worldTick:e[1],networkTick:e[2]};break;case k.JOINED:this.player=i.players.get(e[1])??null,this.player&&r.emit("joined",this.player);break;default:
throw new m(`sent a message of the unknown kind ${t}`)}return!0}#h(t,e){if(this.population.players.has(t))return;let n=new Qt(t,e);this.population.players.set(t,
n),this.publisher.cameOrWent(t,!0),this.handlers.emit("playerJoined",n)}#d(t){let e=this.population.players.get(t);e&&(e.alive=e.connected=!1,this.population.players.
delete(t),this.publisher.cameOrWent(t,!0),this.handlers.emit("playerLeft",e))}};var ht=class{constructor(t,e,n){this.number=t;this.name=e;this.mailroom=n}number;name;mailroom;get flushed(){return!0}unexpected(t){throw new m(`sent a frame of\
 type ${t} on the channel ${this.name}`)}};function R(s,t,e,n=L){if(s>t[e])throw new n(`${s} bytes is over the limit ${e}=${t[e]}`)}var dt="bulk",ne="bulk.chunks",B={HELLO:0,OFFER:1,NO_SOCKET:2,PROGRESS:3,DONE:4,CANCEL:5},J={SNAPSHOT:1,BLOCK:2,UPLOAD:3};async function xn(s){let t=new Blob([s]).
stream().pipeThrough(new CompressionStream("deflate"));return new Uint8Array(await new Response(t).arrayBuffer())}async function Mn(s,t){let e=new Blob([s]).stream().
pipeThrough(new DecompressionStream("deflate")).getReader(),n=0;for(let i=await e.read();!i.done;i=await e.read())t.set(i.value,n),n+=i.value.length;if(n<t.length)
throw new RangeError("too few bytes")}var ki=.25,vi=30,Ei=4096,ie=class{constructor(t,e){this.session=t;this.chunkBytes=e}session;chunkBytes;#t=new Map;#e=new Set;#n=new Map;#i=Promise.resolve();#r=!1;add([
t,e,n]){let i=this.#t.get(t[1])??this.#s(t);if(!i||i.bitmap[e>>3]&1<<(e&7))return;let r=i.data.subarray(e*this.chunkBytes,(e+1)*this.chunkBytes);if(!(e>=0&&r.length))
throw new m("sent a chunk beyond the end of its payload");i.bitmap[e>>3]|=1<<(e&7),i.missing--,i.inflating++,i.progressAt=this.session.now,this.#i=this.#i.then(
async()=>{try{await Mn(n,r),i.inflating--}catch{this.#r=!0}})}#s(t){let[e,n,i,,r]=t;if(e!==J.SNAPSHOT&&e!==J.BLOCK)throw new m(`sent a payload of the kind ${e}`);
if(R(r,this.session.limits,"reliable_to_client_bytes",m),this.#e.has(n))return;if(e===J.SNAPSHOT){let h=this.#n.get(i)??n;if(n<h)return;this.#t.delete(h),this.#n.
set(i,n)}let[o,a]=[Math.ceil(r/this.chunkBytes),this.session.now],[l,c]=[new Uint8Array(r),new Uint8Array(Math.ceil(o/8))];return this.#t.set(n,{label:t,data:l,
bitmap:c,missing:o,inflating:0,progressAt:a,reportedAt:a}),this.#t.get(n)}update(){if(this.#r)throw new m("sent a chunk that does not inflate to its declared si\
ze");let t=this.session.now;for(let[e,n]of this.#t)n.missing?t-n.progressAt>=vi?(this.#t.delete(e),this.#a(B.PROGRESS,e,new Uint8Array)):n.progressAt>n.reportedAt&&
t-n.reportedAt>=ki&&(n.reportedAt=t,this.#a(B.PROGRESS,e,n.bitmap)):n.inflating||this.#o(n)}forget(t){this.#t.delete(t),this.#e.add(t),this.#e.size>Ei&&this.#e.
delete(this.#e.values().next().value)}#o({label:[t,e,n],data:i}){this.forget(e),this.#a(B.DONE,e,e),this.session.handlers.emit(t===J.SNAPSHOT?"snapshot":"block",
{id:e,topic:n,data:i})}#a(...t){this.session.channel(dt).send(w(t))}};var Rn=32,On=1024,Si=128*1024,Ai=5,re=class{constructor(t,e){this.session=t;this.chunkBytes=e}session;chunkBytes;#t=new Map;#e=0;#n=0;add(t,e){if(!(t instanceof
Uint8Array)||!t.length)throw new p("an upload is a Uint8Array, and not empty");if(typeof e!="string"||e.length>Rn)throw new p(`a topic is a string of at most ${Rn}\
 characters`);if(R(t.length,this.session.limits,"reliable_to_server_bytes"),this.#t.size>=On)throw new L(`${On} uploads are waiting, which is the limit`);let n=[
J.UPLOAD,++this.#e,e,0,t.length];return new Promise((i,r)=>{let o={chunks:[],cursor:0,resolve:i,reject:r};this.#t.set(n[1],o),this.#i(n,new Uint8Array(t)).then(
a=>Object.assign(o,{chunks:a}),a=>this.#t.delete(n[1])&&r(a))})}async#i(t,e){let n=[];for(let i=0;i<e.length;i+=this.chunkBytes){let r=w([t,n.length,await xn(e.
subarray(i,i+this.chunkBytes))]);R(r.length,this.session.limits,"reliable_to_server_bytes"),n.push(r)}return n}update(){let[t]=this.#t.values(),e=this.session.channel(
ne);if(!(!t||!e.flushed)){t.cursor===t.chunks.length&&this.session.now-this.#n>=Ai&&(t.cursor=0);for(let n=0;n<Si&&t.cursor<t.chunks.length;t.cursor++)e.send(t.
chunks[t.cursor]),n+=t.chunks[t.cursor].length,this.#n=this.session.now}}onDone(t,e){e===null?this.#t.get(t)?.reject(new H("the server refused the upload")):this.#t.
get(t)?.resolve(e),this.#t.delete(t)}failAll(t){for(let e of this.#t.values())e.reject(new _(t));this.#t.clear()}};var se=class{outbox;#t;constructor(t,e){this.#t=new ie(t,e),this.outbox=new re(t,e),t.routes.set(ne,n=>{n.length&&this.#t.add(A(n))}),t.routes.set(dt,n=>{let[i,
r,o]=A(n);i===B.DONE&&this.outbox.onDone(r,o),i===B.CANCEL&&this.#t.forget(r),i===B.OFFER&&(t.channel(dt).send(w([B.HELLO,!1])),t.channel(dt).send(w([B.NO_SOCKET])))})}update(){
this.#t.update(),this.outbox.update()}};var At=64,Ti=1,Pn=4,xi=1,Mi=512,oe=class{constructor(t){this.tickS=t}tickS;#t=[];#e=0;#n=0;#i=0;at(t){let e=this.#t.length-1;for(;e>=0&&this.#t[e][0]>t;)e--;return(this.#t[e]?.[1]??
0)/At}note(t,e){let n=Math.max(Math.round(e*At),0);this.#e=t,!(Math.abs(n-(this.#t.at(-1)?.[1]??1/0))<=Ti)&&(P(this.#t,[t,n],Mi),this.#i=Pn)}poll(t){t||(this.#i=
Pn);let e=this.#i||(this.#e-this.#n)*this.tickS>=xi;if(!(!t||!e||this.#e===this.#n))return this.#n=this.#e,this.#i=Math.max(this.#i-1,0),this.#t.at(-1)}};var Ri=32;function In({fields:s},t){return Object.fromEntries(s.map(e=>[e.name,e.press?e.default():t[e.name]]))}var ae=class{constructor(t,e,n){this.inputs=t;this.
depth=e;this.directory=n}inputs;depth;directory;activeTick=0;confirmedTick=0;#t=null;#e={};#n=null;#i=[];#r=new Map;#s=0;get held(){return this.#t&&Object.freeze(
{...this.#t.controls})}set(t,e,n,i=rt){let r=({fields:c})=>Object.keys(t??{}).every(h=>c.some(d=>d.name===h)),o=e&&r(e)?e:this.inputs.find(r)??e??this.inputs[0];
if(t&&!o)throw new p("this game takes no controls, since no actor has a simulate method");let a=t&&o.check(t,[0,i]);(!a||o.name!==this.#t?.kind.name)&&(this.#e=
{}),this.#t=a&&{kind:o,controls:a};let l=!1;for(let c of a?o.fields.filter(({press:h})=>h):[])!a||y(a[c.name],c.default())||(this.#e[c.name]=a[c.name],a[c.name]=
c.default(),l=!0);(l||!Object.keys(this.#e).length||this.#n?.viewed===n)&&(this.#n={held:this.#t,viewed:n})}sample(t,e,n){let{held:i,viewed:r}=this.#n??{held:this.#t,
viewed:n},o=this.#e;if(this.#e={},this.#n=null,!e)return;let a=i?.kind.name===e.name?i.controls:null,l=e.toWire(a?{...a,...o}:e.zero()),c=e.fromWire(l,this.directory),
h=Math.max(Math.round((t-r)*At),0);this.#i.unshift({tick:t,kind:e,controls:c,wire:l,lag:h,pressed:!!a&&Object.keys(o).length>0}),this.#i.splice(this.depth),y(l,
e.toWire(e.zero()))||(this.activeTick=t)}defer(t,e,n){let r=[...this.#i.filter(({tick:l})=>t<=l&&l<Math.min(e,t+n)).map(l=>[l.tick,l]),...this.#r],o=new Map;this.#r=
new Map;let a=0;for(let[l,c]of r.filter(([h])=>h>=t).sort(([h],[d])=>h-d)){for(a=Math.max(l-t+e,a+1);this.#o(a);)a++;o.set(l,a),this.#r.set(a,c)}return o}#o(t){
return this.#i.find(e=>e.tick===t)??this.#r.get(t)}repeat(){this.#i.length&&(this.#s=Math.min(this.#s,this.#i[0].tick-1))}at(t,e){let n=this.#o(t);return n?.kind.
name===e.name?n.controls:e.fromWire(e.toWire(e.zero()),it)}lagAt(t){let e=this.#o(t);return e?e.lag/At:null}cut(){this.#i.length=0,this.#r.clear(),this.#n=null,
this.#e={}}encode(t,e,n){let i=this.#i[0];if(!i||i.tick===this.#s)return null;let r=this.#s-t;if(this.#s=i.tick,n&&this.confirmedTick>this.activeTick)return null;
let o=[],a;for(let{tick:l,kind:c,wire:h,lag:d,pressed:u}of this.#i){let f=l>r;if(c.name!==i.kind.name||o.length===3*Ri||!f&&l<=Math.max(this.confirmedTick,i.tick-
e))break;!f&&!u||(o.push(i.tick-l,d,y(h,a)?null:h),a=h)}return w([0,this.inputs.findIndex(({name:l})=>l===i.kind.name),i.tick,o])}};var Oi=5,Pi=6,le=class{constructor(t,e){this.smoothing=t;this.handlers=e}smoothing;handlers;drawn=new Set;cutTick=-1/0;#t=[];#e=new Map;#n=new WeakMap;#i=new Map;#r=new WeakMap;#s=new WeakMap;shownAhead=new Map;arrive(t){
let e=this.#c(t,t.history.newest?.tick??0);this.#h(t,Math.max(e,this.#i.get(t.id)??0),n=>{let i=this.smoothing.viewTick+Pi;i>n&&this.#o(t)?this.#e.set(t,{until:i,
plans:[]}):this.drawn.add(t)}),this.#l("spawned",t)}#o(t){let{history:e,layout:n}=t;return!t.alive||t.held||!n.smooth.length||this.isEnding(t)?!1:e.versions.length===
1&&e.newest.tick===e.newest.heldUntil}isEnding(t){return this.#r.has(t)}depart(t,e,n){let{id:i}=t,r=this.#h(t,this.#c(t,e),()=>{this.drawn.delete(t),this.#i.get(
i)===r&&this.#i.delete(i)});this.#i.set(i,r),this.#a(t,r),n&&this.#l("despawned",t)}expectEnd(t,e){t.held||this.#a(t,this.#c(t,e))}#a(t,e){this.#r.set(t,Math.min(
e,this.#r.get(t)??e))}leaveAfter(t,e){let{viewTick:n,share:i}=this.smoothing;this.#h(t,n+e-i,()=>this.drawn.delete(t)),this.#l("despawned",t)}value(t,e){let n=this.#r.
get(t);return!t.alive&&!this.drawn.has(t)&&(t.held||n!==void 0)?void 0:this.smoothing.value(t,e,this.smoothing.viewTick,n)}leaveTimeline(t,e=0){t.alive&&this.drawn.
has(t)&&this.smoothing.leaveTimeline(t,e)}#l(t,e){this.whenDrawn(e,0,t,[e.actor]),this.handlers.emit(t,e.actor)}whenDrawn(t,e,n,i,r={}){this.handlers.has(yt(n))&&
this.#h(t,this.#c(t,e),()=>{let o=t?.values??{},a=Object.fromEntries(Object.keys(r).map(l=>[l,o[l]]));Object.assign(o,r),this.handlers.emit(yt(n),...i),Object.assign(
o,a)})}#c(t,e){let{viewTick:n,tickS:i}=this.smoothing;if(t?.held)return n;let r=Math.min(e,n+Oi/i);if(!t?.layout.smooth.length||!e)return r;let o=t.link.interval-
1;return e<=t.history.newest.tick+o?r+o:r}#h(t,e,n){let i=Math.max(e,this.smoothing.viewTick,(t&&this.#n.get(t))??0);t&&this.#n.set(t,i);let[r,o]=[0,this.#t.length];
for(;r<o;){let a=r+o>>1;this.#t[a].due<=i?r=a+1:o=a}return this.#t.splice(r,0,{due:i,entity:t,act:n}),i}advance(){let{tracks:t,viewTick:e,choices:n}=this.smoothing;
for(let{entity:i,fields:r}of t.values())this.tellChanges(i,r);for(let[i,r]of this.shownAhead)i.alive&&Math.max(i.history.newest.tick,e)<r||(this.shownAhead.delete(
i),i.alive&&this.tellChanges(i,i.confirmed,r));this.run(n.interpolating?Math.max(e,this.cutTick):1/0)}run(t){for(;this.#t[0]?.due<=t;)this.#d(this.#t.shift(),t);
for(let[e,n]of[...this.#e])if(!(n.until>t&&this.#o(e))){this.#e.delete(e),this.drawn.add(e);for(let i of n.plans)this.#d(i,t)}}#d(t,e){let n=t.entity&&this.#e.get(
t.entity);n?n.plans.push(t):t.act(e)}follow({entity:t,fields:e}){this.shownAhead.delete(t)||this.#s.set(t,e)}tellChanges(t,e,n=0){let i=this.#s.get(t)??e;this.#s.
set(t,e);for(let{name:r,kind:o}of i===e?[]:t.layout.predicted){if(y(i[r],e[r]))continue;let a={[r]:o.check(e[r])};for(let l of t.layout.lineage)this.whenDrawn(t,
n,St(l,r),[t.actor,i[r]],a)}}};var ce=class{constructor(t,e,n,i,r){this.controller=t;this.spawns=e;this.removals=n;this.stallTicks=i;this.mostTicks=r}controller;spawns;removals;stallTicks;mostTicks;isOn=!1;heardAt=0;lastRun=0;#t=0;#e=0;follow({
paused:t,worldTick:e,networkTick:n},i){let r=this.isOn,o=n-e-this.#t;return t?this.lastRun=e+this.#t-this.stallTicks:o>0&&(this.#t+=o,this.#e=this.#n(n-o,n)),this.
isOn=t||i<this.#e,this.isOn&&!r&&(this.heardAt=i),this.isOn!==r}#n(t,e){let n=Math.min(Math.max(t-1-this.controller.confirmedTick,0),this.stallTicks),i=this.controller.
defer(t-n,e,this.mostTicks),r=Math.max(0,...i.values()),o=(a,l)=>{let c=t-this.stallTicks<=l&&l<e?l-t+e:l,h=a?.entity.isDriven&&i.get(l)||c;return l<t+this.mostTicks&&
(r=Math.max(r,h)),h};for(let a of this.spawns.waiting)a.born=o(a.spawner,a.born);for(let a of this.spawns.tracks.all.values())a.endedAt=o(null,a.endedAt);return this.
removals.move(o),r}};var he=class{constructor(t){this.picture=t}picture;ticks=new Map;#t=new WeakMap;#e=new Set;add(t,e,n){this.ticks.set(t,e),this.#t.set(t,n),t.alive=!1}adopt({entity:t,
endedAt:e}){this.add(t,e),this.#e.add(t)}doubt(t,e){for(let[n,i]of this.ticks)this.#t.get(n)!==t||i>e||this.picture.isEnding(n)||t.agrees(e,t.effectsOf(i))||this.#n(
n)}undo(t){for(let[e,n]of this.ticks)n>t&&this.#n(e)}settle(t){for(let[e,n]of this.ticks)this.picture.isEnding(e)||(n<=t||e.history.newest.tick>=n+3)&&this.#n(e);
this.announce()}heed(t){for(let[e,n]of this.ticks)t(this.#t.get(e),n)&&!this.picture.isEnding(e)&&this.#n(e);this.announce()}move(t){for(let[e,n]of this.ticks)this.
ticks.set(e,t(this.#t.get(e),n))}cancel(t){this.ticks.has(t)&&(this.#n(t),this.announce())}forget(t){this.ticks.delete(t),this.#e.delete(t)}#n(t){this.ticks.delete(
t),t.alive=!0}announce(){for(let t of this.#e)this.ticks.has(t)||(this.#e.delete(t),this.picture.arrive(t));for(let t of this.ticks.keys())this.#e.has(t)||(this.#e.
add(t),this.picture.leaveAfter(t,0))}};var Tt=[];for(let s=2;Tt.length<64;s++)Tt.every(t=>s%t)&&Tt.push(s);var Ln=s=>s%1*2**32|0,_n=Tt.slice(0,8).map(s=>Ln(Math.sqrt(s))),Ii=Tt.map(s=>Ln(Math.cbrt(s))),
F=(s,t)=>s>>>t|s<<32-t;function Dn(s){let t=new Uint8Array(64),e=new DataView(t.buffer);t.set(s),t[s.length]=128,e.setUint32(60,8*s.length);let n=new Int32Array(
64),[i,r,o,a,l,c,h,d]=_n;for(let u=0;u<64;u++){if(u<16)n[u]=e.getInt32(4*u);else{let[D,$]=[n[u-15],n[u-2]],It=(F(D,7)^F(D,18)^D>>>3)+(F($,17)^F($,19)^$>>>10);n[u]=
n[u-16]+n[u-7]+It}let f=d+(F(l,6)^F(l,11)^F(l,25))+(l&c^~l&h)+Ii[u]+n[u],b=(F(i,2)^F(i,13)^F(i,22))+(i&r^i&o^r&o);[d,h,c,l,a,o,r,i]=[h,c,l,a+f|0,o,r,i,f+b|0]}for(let[
u,f]of[i,r,o,a,l,c,h,d].entries())e.setInt32(4*u,f+_n[u]);return new DataView(t.buffer,0,32)}var Q={SIMULATE:0,STEP:1},Wn={ROLL:0,OFFSPRING:1};function Nn(s){let t=new DataView(new ArrayBuffer(8*s.length));for(let[e,n]of s.entries())t.setBigInt64(8*e,BigInt(
n),!0);return Number(Dn(new Uint8Array(t.buffer)).getBigUint64(0,!0)>>11n)}var Ye=(...s)=>Nn(s)||1,de=class{constructor(t,e,n,i){this.track=t;this.tick=e;this.worldTick=
n;this.phase=i}track;tick;worldTick;phase;#t=0;#e;get#n(){return[this.track.entity.seed,this.worldTick,this.phase]}random(){return this.track.entity.seed?Nn([...this.#n,
Wn.ROLL,++this.#t])/2**53:Math.random()}legacy(t){this.#e??=new Map;let e=(this.#e.get(t)??0)+1;return this.#e.set(t,e),Ye(...this.#n,Wn.OFFSPRING,t.number,e)}};var _i={owner:S.OWNER,everyone:S.EVERYONE,nobody:S.NOBODY};function Li({layout:s,link:t},e){let n=s.controls?S.NOBODY:e?.step&&!t.ownerId?S.EVERYONE:S.OWNER,i=e?.
predictedBy?_i[e.predictedBy]:n;return!s.predicted.length||i===S.OWNER&&!t.ownerId?S.NOBODY:i}function Cn(s,t){let e=s.map(t);return s[e.indexOf(Math.min(...e))]}
var ue=class{constructor(t,e,n){this.population=t;this.tracks=e;this.stepper=n;e.onStop=i=>this.#s(i)}population;tracks;stepper;waiting=new Set;#t=new Set;#e=0;spawn(t,e,n,i,r){
let o=new ct(0,e,t.tick,this.population.around);Object.assign(o.values,n),Object.assign(o,{alive:!1,parentId:r,link:{...o.link,ownerId:i}});let a=this.tracks.choices.
codebook.of(e),[l,c]=[Li(o,a),t.legacy(e)],h=t.track.born===t.tick&&t.track.spawner||t.track;if(!(t.track.entity.seed&&t.tick>Math.max(h.base,h.claimed))||!Di(o,
a,l,h.entity,t.phase))return o;let u=this.#i(o,h,t.tick)??this.#n(o,a??{}),{entity:f}=u;return f.alive=!0,f.seed=l===S.NOBODY?0:Ye(c,l===S.OWNER?i:0),u.spawner=
h,this.stepper.giveBirth(u,t.tick),f}#n(t,e){t.id=--this.#e;let n=this.tracks.add(t,e);return n.announced=null,this.waiting.add(n),n}#i({layout:t,values:e,link:n,
parentId:i},r,o){let a=[...this.#t].filter(c=>c.spawner===r&&c.entity.layout===t),l=Cn(a,({born:c})=>Math.abs(c-o));if(l)return this.#t.delete(l),Object.assign(
Object.assign(l.entity,{link:n,parentId:i}).values,e),l}undo(t){for(let e of this.waiting){let n=e.spawner;!this.tracks.has(n)||e.born<=Math.max(t,n.base,n.claimed)||
(this.#t.add(e),e.start=1/0,e.entity.alive=!1)}}dropUndone(){for(let t of this.#t)this.#o(t)}claim(t){for(let e of[0,1/0])for(let n of t)n.predicted??=this.#r(n,
e)}#r({id:t,layout:e,origin:n,history:i},r){if(!n)return;let o=d=>d?.entity.id===n.spawnerId,a=[...this.tracks.all.values()].find(o);a&&(a.claimed=Math.max(a.claimed,
n.tick));let l=({born:d,entity:u})=>d<n.tick?1/0:Wi(u,i.newest),c=d=>d.entity.layout===e&&d.born<=n.tick&&o(d.spawner),h=Cn([...this.waiting].filter(c),l);if(!(!h||
l(h)>r))return this.waiting.delete(h),this.tracks.rearrange(),h.spawner=null,h.entity.id=t,h.entity}#s(t){let{tick:e}=t.entity.history.newest;for(let n of this.
waiting)n.spawner===t&&n.born>e&&this.#o(n)}settle(t){for(let e of this.waiting)e.born<=t&&this.#o(e)}heed(t){for(let e of this.waiting)t(e.spawner,e.born)&&this.#o(
e)}#o(t){this.waiting.delete(t),this.#t.delete(t),this.tracks.forget(t.entity),t.entity.alive=!1,t.endedAt=-1,this.tracks.announce(t)}};function Di(s,t,e,n,i){return t?.
predictedBy==="nobody"?!1:n.isDriven&&i===Q.SIMULATE||e===S.EVERYONE||e===S.OWNER&&s.isMine?!0:!(n.isPawn&&!n.isMine)&&!(t?.step&&s.layout.smooth.length)}function Wi({
layout:s,values:t,seed:e},{words:n,objects:i}){return e&&e===n[s.exact+T.SEED]?0:s.fields.filter(({name:r,kind:o,first:a,size:l})=>o instanceof C?!y(o.toWords(t[r]),
n.slice(a,a+l)):!y(o.toWire(t[r]),i[a])).length}var me=class{constructor(t,e,n,i,r){this.replica=t;this.tracks=e;this.stepper=n;this.stallTicks=i;this.spawns=new ue(t.population,e,n),this.removals=new he(e.picture),
this.pauses=new ce(n.controller,this.spawns,this.removals,i,r),e.onStart=o=>this.removals.cancel(o),e.onEndedEarly=o=>this.removals.adopt(o)}replica;tracks;stepper;stallTicks;tick=0;corrections=0;isInDoubt=!1;teleported=new Set;spawns;removals;pauses;#t=!1;get hasQuestion(){
return!this.pauses.isOn&&(this.spawns.waiting.size>0||this.removals.ticks.size>0||this.#t)}skipTo(t){this.tick=t;for(let e of this.tracks.all.values())e.entity.
alive||t!==e.last+1?e.begin(t):e.record(t)}advance(){this.pauses.isOn?this.skipTo(this.tick+1):this.stepper.run(++this.tick),this.#e()}despawn(t,e){let{entities:n}=this.
replica.population,i=this.tracks.all.get(t);if(!(!t.alive||!(i||n.get(t.id)===t))){i?(i.commit(),i.recordEnd(e)):this.removals.add(t,e,this.stepper.call?.track);
for(let r of n.values())r.parentId===t.id&&this.despawn(r,e);for(let r of this.spawns.waiting)r.entity.parentId===t.id&&this.despawn(r.entity,e)}}settle(t){this.
spawns.settle(t),this.removals.settle(t)}#e(){for(let t of this.tracks.all.values())this.tracks.announce(t);this.removals.announce()}correct(t){let{tracks:e,pauses:n}=this;
if(n.follow(this.replica.beat,this.tick))for(let[{id:r,isConcluded:o},a]of e.all)r>0&&!o&&e.news.add(a);if(n.isOn&&!this.replica.beat.paused)return;let i=new Map;
for(let r of e.news)(!n.isOn||r.entity.alive||r.endedAt<=n.lastRun)&&this.#i(r,i);t&&n.isOn?this.settle(Math.min(t.spawns,n.lastRun)):t&&this.#a(t,i),e.news.clear(),
i.size&&(e.picture.smoothing.hide(()=>this.#l(i)),this.spawns.dropUndone(),this.#e()),this.teleported.clear(),!n.isOn&&(this.spawns.heed(this.#n),this.removals.
heed(this.#n))}#n=(t,e)=>{let n=this.replica.completeTick;return!!t?.entity.isDriven&&e<=t.base&&t.base<=n||e<=n-3-this.stallTicks};#i(t,e){let{entity:n}=t,i=this.#s(
n),r=t.agrees(i),o=r&&!n.relinked;if(n.relinked=!1,n.isDriven)!r&&t.first<=i&&t.first<t.last&&this.corrections++;else if(n.isPawn){let a=this.#r(n);o&&=y(a,t.forwarded),
t.forwarded=a}o?t.base=Math.max(t.base,i):e.set(t,i)}#r({layout:t,history:e}){let n=t.controls,i=e.newest.objects[t.forwarded]??n.toWire(n.zero());return In(n,n.
fromWire(i,this.replica.population.around.find))}#s(t){if(this.pauses.isOn)return this.tick;let{tick:e,heldUntil:n}=t.history.newest,i=n<e+t.link.interval?e:n,r=t.
exact(T.INPUT);return t.layout.controls?this.#o(this.stallTicks&&t.isPawn&&r>=i-2*this.stallTicks?r:i):this.#o(i,r)}#o(t,e=0){let n=Math.max(t,this.replica.beat.
networkTick-1)-e;return O(n,Math.max(this.tick-this.tracks.depth,0),this.tick)}#a(t,e){this.settle(t.spawns),this.isInDoubt=this.spawns.waiting.size>0||this.removals.
ticks.size>0,this.#t=!1;for(let[n,i]of this.tracks.all){if(n.isDriven||n.id<0||this.tracks.news.has(i)||i.base>=t.heard||n.isConcluded)continue;let{interval:r}=n.
link,{tick:o,heldUntil:a}=n.history.newest,l=!n.layout.smooth.length||a>=o+r,c=(l?t.resting:t.moving)-r+1;l&&!n.alive&&(this.#t=this.isInDoubt=!0,this.#n(null,i.
endedAt)&&(c=Math.max(c,i.endedAt))),c>i.base&&c===this.#o(c)&&(i.agrees(c)?i.base=c:e.set(i,c)),this.isInDoubt||=l&&!i.agrees(Math.min(t.heard,this.tick))}}#l(t){
let e=Math.min(...t.values());for(let[n,i]of t)this.pauses.isOn||this.removals.doubt(n,i),n.accept(i);this.spawns.undo(e),this.removals.undo(e),this.stepper.goBack(
e),this.stepper.replaying=!0;for(let n=e+1;n<=this.tick;n++)this.stepper.run(n);this.stepper.replaying=!1;for(let n of t.keys())this.teleported.has(n.entity)&&(n.
teleportedAt=Math.max(n.teleportedAt,n.base))}};var Ci=3,Ui=2.5,Un=1,pe=class{constructor(t,e){this.tickS=t;this.stallTicks=e}tickS;stallTicks;newest=-1;#t=[];#e=0;arrived(t,e){P(this.#t,{readAt:t,tick:e},4*Un/
this.tickS),this.newest=e}settled(t,e,{recovery:n,heardAt:i},r){let a=(n.loss?Ui:1)*(n.rttS+4*n.jitterS)+Ci*this.tickS;for(;this.#t[0]?.readAt<=t-a;)this.#e=this.#t.
splice(0,1)[0].tick;let l=Math.floor(e-(t-i)/this.tickS),c=l-Math.ceil((Un+a)/this.tickS)-this.stallTicks,h=Math.max(this.#e-this.stallTicks,c),d=r?c:h;return{heard:Math.
max(this.newest,l),resting:h,moving:c,spawns:d}}};var Bi=.9995;function xt(s,t,e){let{turn:n}=s.type,i=s.isRotation&&Y(t,e)<0?-1:1,r=e.map((o,a)=>i*o-t[a]);return n?r.map(o=>o-Math.round(o/n)*n):r}function Mt(s,t,e,n){
let i=t.map((r,o)=>r+e[o]*n);return s.isRotation?ot(i):s.type.turn?i:i.map(r=>O(r,s.low,s.high))}function Ve(s,t,e,n){let i=s.isRotation?Y(t,e):1;if(Math.abs(i)>
Bi)return Mt(s,t,xt(s,t,e),n);let r=Math.acos(Math.abs(i)),[o,a]=[Math.sin((1-n)*r),Math.sin(n*r)*(i<0?-1:1)];return ot(t.map((l,c)=>l*o+e[c]*a))}function ut(s,t,e){
let n=t.kind,{versions:i,newest:r}=s,{interval:o}=I(r),a=d=>n.components(d.words,t.first);function l(d,u,f){let b=d.heldUntil>d.tick?Math.max(d.heldUntil,u.tick-
o):d.tick;return b>=u.tick||I(d).teleports!==I(u).teleports?a(f<u.tick?d:u):Ve(n,a(d),a(u),Math.max(f-b,0)/(u.tick-b))}let c=e-o+1,h=s.find(c);return h<0?a(i[0]):
h<i.length-1?l(i[h],i[h+1],c):a(r)}function Bn(s,t,e){let{versions:n,newest:i}=s,{interval:r,teleports:o}=I(i),a=n.length-1;for(;a>0&&I(n[a-1]).teleports===o;)a--;
return ut(s,t,a?Math.max(e,n[a].tick+r-1):e)}var mt=class{constructor(t,e,n=t.map(()=>0)){this.first=t;this.durationS=e;this.firstRate=n;this.#t=e}first;durationS;firstRate;#t;advance(t){return this.#t=Math.
max(this.#t-t,0),this.#t>0}#e(t,e){return this.first.map((n,i)=>n*t+this.firstRate[i]*e)}get offset(){let t=this.#t/this.durationS;return this.#e(t**3*(4-3*t),(this.
durationS-this.#t)*t**3)}get rate(){let t=this.#t/this.durationS;return this.#e(-12*(1-t)*t**2/this.durationS,t**2*(4*t-3))}};var fe=class{constructor(t){this.fadeTicks=t}fadeTicks;#t=new WeakMap;value(t,e,n){let i=e.kind,{interval:r}=I(t.newest),{teleports:o}=I(t.versions[Math.max(t.find(
n-r+1),0)]),a=ut(t,e,n),l={at:n,sample:a,teleports:o,interval:r,offset:a.map(()=>0),fadedAt:0},c=this.#t.get(t)??new Map,h=c.get(e);if(this.#t.set(t,c.set(e,l)),
h?.teleports!==o||n<h.at)return a;let d=h.interval===r?ut(t,e,h.at):h.sample;y(d,h.sample)||(h.offset=xt(i,d,this.#e(i,h)),Object.assign(h,{sample:d,fadedAt:h.at+
this.fadeTicks}));let u=i.isRotation&&Y(a,h.sample)<0?-1:1;return Object.assign(l,{offset:h.offset.map(f=>u*f),fadedAt:h.fadedAt}),this.#e(i,l)}#e(t,{at:e,sample:n,
offset:i,fadedAt:r}){return r>e?Mt(t,n,i,((r-e)/this.fadeTicks)**2):n}};var qe=.2,Fi=3,ye=class{constructor(t,e){this.choices=t;this.tickS=e;this.#i=new fe(qe/e)}choices;tickS;viewTick=0;share=0;tracks=new Map;#t=new Map;#e=new Map;#n=new Map;#i;#r=new Map;value(t,e,n=this.
viewTick,i=1/0){let r=this.#s(t,e,n,i);for(let o of[this.#t,this.#e]){let a=o.get(t)?.get(e);r&&a&&(r=Mt(e.kind,r,a.offset,1))}return r}#s(t,e,n,i=1/0){if(t.held&&
e.predicted)return this.tracks.get(t)?.drawn(e,this.share);if(!this.choices.interpolating||!t.history.newest)return;let r=this.#n.get(t)?.offset[0]??0,o=!t.alive&&
n>=i;return n===this.viewTick&&!o?this.#i.value(t.history,e,n+r):ut(t.history,e,Math.min(n+r,i))}#o(t,e=this.viewTick){return t.layout.smooth.map(n=>this.#s(t,n,
e))}#a(t,e){return this.#o(t).flatMap((n,i)=>{let[r,o]=[t.layout.smooth[i],e[i]];return n&&o&&!y(n,o)?[[r,xt(r.kind,n,o)]]:[]})}hide(t){let e=[...this.tracks].map(
([n,i])=>[i,i.teleportedAt,this.#o(n)]);t();for(let[{entity:n,teleportedAt:i},r,o]of e)for(let[a,l]of this.#a(n,o)){if(i!==r){this.snap(n);break}let c=this.#t.get(
n)??new Map,h=c.get(a),d=h?.offset.map((u,f)=>u+l[f])??l;this.#t.set(n,c.set(a,new mt(d,qe,h?.rate)))}}snap(t){for(let e of[this.#t,this.#e,this.#n,this.#r])e.delete(
t)}leaveTimeline(t,e){if(this.#r.has(t))return;let n=t.layout.smooth.map(i=>this.value(t,i,this.viewTick+e));this.#r.set(t,{pose:n,shiftTicks:e})}enterTimelines(t){
for(let[e,{pose:n,shiftTicks:i}]of this.#r){let r=Math.max(Fi*(Math.abs(i)||t)*this.tickS,qe);this.snap(e),!i&&!e.held&&this.#l(e)&&this.#n.set(e,new mt([e.history.
newest.tick-this.viewTick],r));let o=this.#a(e,n).map(([a,l])=>[a,new mt(l,r)]);this.#e.set(e,new Map(o))}}#l(t){let{tick:e}=t.history.newest,n=this.#o(t,e);return y(
this.#o(t,e-1),n)&&!y(this.#o(t),n)}fade(t){for(let[e,n]of this.#n)n.advance(t)||this.#n.delete(e);for(let e of[this.#t,this.#e])for(let[n,i]of e){for(let[r,o]of i)
o.advance(t)||i.delete(r);i.size||e.delete(n)}}};var be=class{constructor(t,e){this.predictor=t;this.lags=e}predictor;lags;#t=null;#e(t){let{call:e}=this.predictor.stepper;if(!e)throw new p(`${t} is for a simu\
late or step function; elsewhere only the server does that`);return e}read(t,e){let{stepper:n}=this.predictor,{kind:i,name:r}=e;if(this.#t!==null&&e.smooth&&t.id>
0&&!t.isMeantToBePredicted&&!t.isDriven)return i.join(Bn(t.history,e,this.#t));if(!n.call)return t.values[r];if(t.held&&e.predicted)n.touch(t);else if(e.predicted||
i instanceof U)return i.check(t.values[r]);return t.values[r]}write(t,e,n){let{stepper:i}=this.predictor;i.call&&!(t.held&&e.predicted)||(i.call&&i.touch(t),t.values[e.
name]=n)}spawn(t,e,n,i){let r=new st(t.name,t.fields).check(e);return this.predictor.spawns.spawn(this.#e("world.spawn"),t,r,n,i)}despawn(t){this.predictor.despawn(
t,this.#e("world.despawn").tick)}teleport(t){let{tick:e}=this.#e("teleport"),{tracks:n,stepper:i}=this.predictor,r=n.all.get(t);!r||e<=r.base||(r.teleportedAt=e,
i.replaying||n.picture.smoothing.snap(t))}rewind(t,e,n){let{stepper:i,tracks:r,replica:o}=this.predictor,{call:a,controller:l,tickS:c}=i,h=this.#t;if(a){let d=(t&&
a.phase===Q.SIMULATE?l.lagAt(a.tick):null)??this.lags.at(a.tick);e=a.tick-Math.min(d,r.choices.maxRewindS/c)}this.#t=Math.max(e,o.beat.networkTick-1);try{return n()}finally{
this.#t=h}}};var we=class{constructor(t,e,n,i,r){this.replica=t;this.tracks=e;this.controller=n;this.tickS=i;this.stepsWithInput=r}replica;tracks;controller;tickS;stepsWithInput;call=null;replaying=!1;#t=-1;#e=new Set;touch(t){
let e=this.tracks.all.get(t);e&&this.#e.add(e)}giveBirth(t,e){t.commit(),t.begin(e-1),t.firstStep=e+ +(t.entity.layout.number<=this.#t),Object.assign(t,{born:e,
isNewborn:!0,teleportedAt:-1})}goBack(t){for(let e of this.tracks.all.values())e.start!==1/0&&(e.start=Math.max(t,e.first),e.born>t&&(e.base=Math.max(e.base,e.born)),
e.teleportedAt>Math.max(e.start,e.base)&&(e.teleportedAt=-1),e.load(e.born?t:e.start))}run(t){let{tracks:e}=this,n=i=>i.start<t&&i.firstStep<=t&&i.entity.alive;
this.#t=-1;for(let i of e.order.pawns)n(i)&&this.#n(i,t),n(i)&&this.stepsWithInput&&i.code.step&&this.#i(i,t);for(let i of this.replica.population.catalog.layouts){
this.#t=i.number;for(let r of e.order.stepping.get(i)??[])n(r)&&!(this.stepsWithInput&&r.entity.isPawn)&&this.#i(r,t)}for(let i of e.all.values())i.start>t||(t<=
i.base?i.load(t):(i.recordBirth(t),i.record(t)))}#n(t,e){let{entity:n,code:i,forwarded:r}=t,o=n.isMine?this.controller.at(e,n.layout.controls):r;this.#r(t,e,Q.SIMULATE,
()=>i.simulate?.(n.actor,o,this.tickS,this.replaying))}#i(t,e){t.recordBirth(e),this.#r(t,e,Q.STEP,()=>t.code.step?.(t.entity.actor,this.tickS,this.replaying))}#r(t,e,n,i){
this.call=new de(t,e,this.replica.worldTickAt(e),n),this.#e.add(t);try{i(),this.call=null;for(let r of this.#e)r.commit()}catch(r){this.call=null;for(let o of this.#e)
o.undo();this.replaying||this.replica.handlers.report(r)}this.#e.clear()}};var ve=.15,$i=.04,ji=.5,Ki=40,Fn=8,zi=.75,Hi=.25,$n=2,Gi=.05,Yi=1.5,jn=.3,Vi=300,Kn=5,qi=3,Xi=.2,Rt=class{constructor(t,e){this.tickS=t;this.leapS=e}tickS;leapS;offset=0;tick=0;#t=null;advance(t,e){
let n=(e-this.offset)*this.tickS;if(this.#t===null||n>this.leapS)this.offset=e;else{let i=(t-this.#t)*(Math.abs(n)>ve?ji:$i);this.offset+=O(e-this.offset,-i,i)}
this.#t=t,this.tick=Math.max(this.tick,t+this.offset)}},ge=class{constructor(t){this.tickS=t}tickS;#t=[];#e=null;report(t){P(this.#t,t,Ki);let e=this.#t.slice(-Fn);
Math.max(...e)<(this.#e??0)-ve/this.tickS&&(this.#t=e),this.#e=K(this.#t).at(this.#t.length>Fn?-2:-1)??t}target(t,e){let n=t/2/this.tickS,i=this.#e??n+2*e/this.
tickS+1;return O(i,n,n+Math.max(Hi/this.tickS,2))+zi}},ke=class{constructor(t){this.tickS=t}tickS;#t=[];#e=[];#n=[];#i=0;#r=0;#s=-1/0;arrived(t,e){this.#s=t,P(this.#t,
t-e,Math.max($n/this.tickS,16));let n=K(this.#t),i=n[n.length>>1],o=n[n.length-1-Math.floor(n.length*Gi)]+this.#o(e);this.#r=Math.min(o,i+jn/this.tickS)+Yi}#o(t){
P(this.#e,t-this.#i,Kn),this.#i=t;let e=this.#e.length>>1,[n,i]=[this.#e[e],K(this.#e)[e]],o=i>0&&2*this.#e.filter(c=>c===i).length>Kn?i:1,a=Math.floor((n-1)/o);
n>=o&&a<=qi&&P(this.#n,a,Vi);let l=this.#n.filter(c=>c>0);return 3*l.length>this.#n.length?0:Math.min((K(l).at(-2)??0)*o,Xi/this.tickS)}target(t,e,n){return(t-this.#s)*
this.tickS<=$n?this.#r:(e/2+Math.min(2*n,jn))/this.tickS+2}};var Ji=1e-9,Ee=class{constructor(t,e,n){this.entity=t;this.code=e;this.depth=n;this.#e=this.#n(t.values),t.held=!0,this.undo()}entity;code;depth;first=0;last=0;base=0;start=0;forwarded=null;born=0;firstStep=0;isNewborn=!1;spawner=null;claimed=0;announced=!0;endedAt=-1;teleportedAt=-1;#t=new Map;#e;#n(t){
return Object.fromEntries(this.entity.layout.predicted.map(({name:e,kind:n})=>[e,n.check(t[e])]))}commit(){this.#e=this.#n(this.entity.values),this.undo()}undo(){
Object.assign(this.entity.values,this.#n(this.#e))}get fields(){return this.#e}begin(t){this.#t.clear(),this.first=this.last=this.base=this.start=t,this.endedAt=
-1,this.record(t)}record(t){let{alive:e}=this.entity;if(t>this.last)for(this.last=t;this.first<t-this.depth-1;)this.#t.delete(this.first++);let n=e?void 0:this.#t.
get(t===this.endedAt?t:t-1);this.#t.set(t,{fields:n?.fields??this.#e,alive:e})}recordBirth(t){this.isNewborn&&this.#t.set(t-1,{fields:this.#e,alive:!1}),this.isNewborn=
!1}recordEnd(t){this.recordBirth(t),t>this.base&&this.record(t),this.endedAt=t,this.entity.alive=!1}#i(t){let e=t>=this.first?this.#t.get(t):void 0;return e?.alive?
e:void 0}load(t){let e=this.#i(t);this.entity.alive=e!==void 0,this.#e=e?.fields??this.#e,this.undo()}#r({number:t}){return!this.entity.isMine&&this.entity.history.
newest.hidden[t]}agrees(t,e=this.entity.layout.predicted){let{confirmed:n}=this.entity,i=this.#i(t)?.fields;return i!==void 0&&e.every(r=>{let{name:o,kind:a}=r;
return this.#r(r)?!0:a instanceof U?Xe(a.split(i[o]),a.split(n[o])):Xe(a.toWire(i[o]),a.toWire(n[o]))})}effectsOf(t){let[e,n]=[t-1,t].map(i=>this.#i(i)?.fields);
return this.entity.layout.predicted.filter(({name:i,smooth:r})=>!r&&!y(e?.[i],n?.[i]))}accept(t){let e=this.#i(t)?.fields,n=this.#n(this.entity.confirmed);for(let i of this.
entity.layout.predicted)e&&this.#r(i)&&(n[i.name]=e[i.name]);if(!e||t===this.last){for(;this.first<t;)this.#t.delete(this.first++);this.first=t,this.born=0}this.
base<this.teleportedAt&&this.teleportedAt<=t&&(this.teleportedAt=-1),this.#t.set(t,{fields:n,alive:!0}),this.base=t}get hasChanged(){return!y(this.#t.get(this.last-
1),this.#t.get(this.last))}drawn({name:t,kind:e},n){let i=e,r=this.last>this.first&&this.teleportedAt!==this.last?this.last-1:this.last,[o,a]=[r,this.last].map(
l=>(this.#t.get(l)??this).fields[t]);return Ve(i,i.split(o),i.split(a),n)}};function Xe(s,t){return Array.isArray(s)&&Array.isArray(t)?s.length===t.length&&s.every(
(e,n)=>Xe(e,t[n])):typeof s!="number"||typeof t!="number"||Number.isInteger(s)&&Number.isInteger(t)?y(s,t):Math.abs(s-t)<=Ji*(1+Math.abs(s))}var Je=(s,t)=>s.id>0&&t.id>0?s.id-t.id:t.id-s.id,Se=class{constructor(t,e,n){this.choices=t;this.picture=e;this.depth=n;this.all=e.smoothing.tracks}choices;picture;depth;all;news=new Set;missing=new Map;onStart;onStop;onEndedEarly;#t=null;get order(){
if(this.#t)return this.#t;let t=[...this.all.values()].sort((i,r)=>Je(i.entity,r.entity)),e=new Map;for(let i of t.filter(({code:r})=>r.step))e.get(i.entity.layout)?.
push(i)||e.set(i.entity.layout,[i]);let n=t.filter(({entity:i})=>i.isPawn);return this.#t={pawns:n.sort((i,r)=>i.entity.link.ownerId-r.entity.link.ownerId),stepping:e},
this.#t}rearrange(){this.#t=null}has(t){return this.all.get(t.entity)===t}add(t,e){let n=new Ee(t,e,this.depth);return this.all.set(t,n),this.picture.follow(n),
this.rearrange(),n}consider(t,e){let n=this.choices.codebook.of(t.layout),i=this.choices.predicting&&t.isMeantToBePredicted,r=n!==null&&(!t.isPawn||n.simulate!==
void 0),o=this.all.get(t);if(t.isConcluded){o&&this.news.delete(o);return}if(!i||r?this.missing.delete(t):this.missing.has(t)||this.missing.set(t,e),!i||!r){o&&
this.#e(o);return}o||(this.onStart?.(t),this.picture.leaveTimeline(t),o=this.add(t,n),o.begin(e)),o.code=n,t.seed=t.exact(T.SEED),this.news.add(o)}#e(t){let{entity:e}=t;
this.picture.leaveTimeline(e),this.onStop?.(t),this.picture.shownAhead.set(e,t.last),this.forget(e);let n=!e.alive&&t.born>0;n&&this.announce(t),Object.assign(e,
{held:!1,seed:0,alive:!0}),Object.assign(e.values,e.confirmed),n?this.onEndedEarly?.(t):this.announce(t)}conclude(t){this.all.has(t)&&(Object.assign(t.values,t.
confirmed),t.isConcluded&&this.picture.tellChanges(t,t.confirmed))}forget(t){this.missing.delete(t),this.news.delete(this.all.get(t)),this.all.delete(t)&&this.rearrange()}announce(t){
let{entity:e}=t;(t.announced===null||e.alive&&!t.announced)&&(t.announced=!0,this.picture.arrive(e)),t.announced&&!e.alive&&(t.announced=!1,this.picture.tellChanges(
e,t.fields),this.picture.leaveAfter(e,t.endedAt-t.last+1))}};var zn=.4,Qi=.5,Zi=2,tr=2,Qe=1,er=.5,nr=1,ir={fixed:3,independent:8},Ae=class{constructor(t,e,n,i){this.session=e;this.replica=n;this.choices=i;let{population:r}=n,
o=1/t.tick_rate,a=Math.ceil(tr/o);this.tickS=o,this.#t=t.services.prediction.ticking;let l=this.#t==="independent"?Math.ceil(er/o):0;this.#e=new ae(r.catalog.inputs,
a+1,r.around.find),this.picture=new le(new ye(i,o),e.handlers),this.#n=new Se(i,this.picture,a);let c=new we(n,this.#n,this.#e,o,l>0);this.predictor=new me(n,this.#n,
c,l,Math.ceil(Qe/o)),this.stage=new be(this.predictor,new oe(o)),this.#i=new pe(o,l),this.ahead=new Rt(o,ve),this.behind=new Rt(o,Qi),this.#r=new ge(o),this.#s=
new ke(o),this.#h=e.now,r.hooks=this.#d()}session;replica;choices;tickS;ahead;behind;picture;predictor;stage;#t;#e;#n;#i;#r;#s;#o=new Map;#a="";#l=0;#c=0;#h;#d(){
let{picture:t,predictor:e}=this;return{claim:e.spawns.claim.bind(e.spawns),updated:this.#p.bind(this),arrive:t.arrive.bind(t),expectEnd:t.expectEnd.bind(t),depart:(n,i,r)=>{
r&&this.#n.conclude(n),this.#n.forget(n),e.removals.forget(n),t.depart(n,i,r)},isShownAhead:n=>t.shownAhead.has(n),whenDrawn:t.whenDrawn.bind(t)}}get#u(){return(this.
session.clock?.timeS(this.session.now)??0)/this.tickS}get viewTick(){return this.choices.interpolating?this.behind.tick:this.#i.newest}get#m(){return[...this.replica.
publisher.mine].find(t=>t.isDriven)}get controls(){return this.#e.held}setControls(t){this.#e.set(t,this.#m?.layout.controls??null,this.viewTick,this.session.limits.
nesting)}onState(t){t<=this.#i.newest||(this.#i.arrived(this.session.now,t),this.session.now-this.#h<zn&&this.#s.arrived(this.#u,t))}onTiming(t){let[e,n]=A(t),i=this.#o.
get(e);i!==void 0&&this.#r.report(n-e+i)}onMap(){this.replica.population.entities.size&&(this.picture.cutTick=this.#u),this.predictor.settle(1/0),this.#e.cut()}#p(t,e){
let{link:n}=t;n.interval!==e.interval&&this.picture.leaveTimeline(t,n.interval-e.interval),t.held&&(n.ownerId!==e.ownerId||n.possessed!==e.possessed)&&this.#n.rearrange(),
(t.held||t.layout.exact>=0)&&this.#n.consider(t,this.predictor.tick),t.isDriven&&(this.#e.confirmedTick=Math.max(this.#e.confirmedTick,t.exact(T.INPUT))),n.teleports!==
e.teleports&&(t.held?this.predictor.teleported.add(t):this.picture.smoothing.snap(t))}simulate(){let{predictor:t,picture:e,session:n}=this,{smoothing:i}=e;this.#y();
let r=Math.floor(this.ahead.tick);(!t.tick||(r-1-t.tick)*this.tickS>zn)&&t.skipTo(Math.max(r-1,t.tick)),this.#b();let o=t.tick<r&&n.connected&&n.dialer.connection,
a=this.replica.population.waiting>0;for(t.correct(o?this.#i.settled(n.now,this.behind.tick,o,a):null),i.enterTimelines(this.ahead.tick-this.behind.tick),i.fade(
n.now-this.#h),this.#h=n.now,i.viewTick=this.behind.tick,i.share=this.ahead.tick-r;t.tick<r;)this.#f(t.tick+1);for(let l of[...this.#o.keys()].slice(0,-this.#n.
depth))this.#o.delete(l);this.replica.publisher.flushHeld(),e.advance()}#f(t){let{pauses:e}=this.predictor,{paused:n}=this.replica.beat,i=e.isOn?void 0:this.#m;
(n||!e.isOn)&&this.#e.sample(t,i?.layout.controls??null,this.viewTick),n&&(t-e.heardAt)*this.tickS<Qe&&this.#e.repeat(),this.stage.lags.note(t,this.ahead.tick-1-
this.viewTick),this.#o.set(t,this.ahead.offset),this.predictor.advance(),i&&(this.predictor.isInDoubt||this.#n.all.get(i)?.hasChanged)&&(this.#e.activeTick=t)}#y(){
let t=this.session.connected?this.session.dialer.connection?.recovery:null,e=t&&this.#t==="fixed"?this.#r.target(t.leastRttS,t.jitterS):this.ahead.offset;this.ahead.
advance(this.#u,Math.min(e,Zi/this.tickS));let n=t?this.#s.target(this.#u,t.leastRttS,t.jitterS):-this.behind.offset;this.behind.advance(this.#u,-n)}#b(){let{predicting:t,
codebook:e}=this.choices,{tick:n}=this.predictor,i=`${t} ${e.revision}`;if(i!==this.#a){this.#a=i,t||this.predictor.settle(n);for(let r of this.replica.population.
entities.values())this.#n.consider(r,n);this.#n.rearrange()}for(let[{layout:r},o]of this.#n.missing)(n-o)*this.tickS>nr&&e.warnOfMissing(r)}send(){let{post:t}=this.
replica,{corrections:e}=this.predictor;if(!this.session.connected)return;let n=this.session.channel("prediction.inputs"),i=Math.ceil(Qe/this.tickS),r=this.#e.encode(
ir[this.#t],i,this.#t==="fixed");r&&n.send(r),this.#c!==this.predictor.tick&&this.predictor.hasQuestion&&(this.#c=this.predictor.tick,n.send(w([!1,this.#c])));let o=this.
stage.lags.poll([...this.#n.all].some(([{isMine:a},{code:l}])=>a&&l.step));o&&n.send(w([!0,...o])),t.sent&&n.send(w([new nt(this.viewTick)])),t.sent=!1,e>this.#l&&
n.send(w([null,e])),this.#l=e}smoothed(t,e){let n=this.picture.value(t,e);return n&&e.kind.join(n)}};var rr=[0,3,5,7,10,16,32],sr=7,Z=class{constructor(t,e=0){this.data=t;this.#t=8*e}data;#t;get atEnd(){let t=8*this.data.length-this.#t;return t<=0||t<8&&this.data[this.
data.length-1]>>8-t===0}#e(t){if(this.#t+t>8*this.data.length)throw new m("sent a record that is cut short")}bits(t){this.#e(t);let e=0;for(let n=0,i=1;n<t;){let r=this.#t%
8,o=Math.min(8-r,t-n);e+=(this.data[(this.#t-r)/8]>>r&(1<<o)-1)*i,i*=1<<o,n+=o,this.#t+=o}return e}flag(){return this.bits(1)===1}count(){let t=0;for(;!this.flag();)
if(++t>48)throw new m("sent a count that is too large");return 2**t+this.bits(t)}word(t){let e=this.bits(3);if(e===0)return t;if(e===sr)return j(BigInt.asIntN(64,
BigInt(this.bits(32))|BigInt(this.bits(32))<<32n));let n=this.bits(rr[e]),i=(Math.floor(n/2)+1)*(n%2?-1:1);return typeof t=="number"&&Number.isSafeInteger(t+i)?
t+i:j(BigInt(t)+BigInt(i))}bytes(){let t=this.count()-1;return this.#e(8*t),Uint8Array.from({length:t},()=>this.bits(8))}};var Hn=40,Ze=3,Te=class{constructor(t,e){this.catalog=t;this.around=e}catalog;around;entities=new Map;players=new Map;touched=new Set;tick=-1;waiting=0;hooks;#t=[];find(t,e){
return(e?this.players.get(t):this.entities.get(t)?.actor)??null}#e(t){let e=this.catalog.layouts[t.bits(this.catalog.classBits)];if(!e)throw new m("sent an acto\
r of a class that does not exist");return e}readUpdate(t){let e=new Z(t);this.tick=e.bits(Hn);let n=this.catalog.layouts[0],i=!0;for(let r=-1;!e.atEnd;){r+=e.count(),
this.catalog.classBits&&e.flag()&&(n=this.#e(e));let o=this.#t[r],a=o?.layout===n&&o.spawnedAt<=this.tick?o:void 0;ze(e,this.tick,n,a?.history)||(i=!1),a&&this.
touched.add(a)}return i}readSpawns(t){let e=new Z(t.subarray(0,-Ze)),n=e.bits(Hn),i=[];this.waiting=new Z(t.subarray(-Ze)).bits(8*Ze);for(let r=0;!e.atEnd;){let o=e.
count()-1;r=Number(e.word(r));let a=this.#e(e),l=e.flag()?{spawnerId:e.count(),tick:n+1-e.count(),site:e.count()-1}:null,c=new lt(this.catalog.depth);if(ze(e,n,
a,c),!c.newest)throw new m("spawned an actor without its whole state");i.push({slot:o,id:r,layout:a,origin:l,history:c})}return this.hooks?.claim(i),i.map(({slot:r,
id:o,layout:a,history:l,predicted:c})=>{if(o<=0||r>this.#t.length||this.#t[r]||this.entities.has(o))throw new m(`spawned the actor ${o}, whose id or slot is not\
 free`);let h=c??new ct(o,a,n,this.around);return this.#t[r]=Object.assign(h,{history:l,spawnedAt:n}),this.entities.set(o,h),h})}readDespawns(t){let e=new Z(t),
n=new Map;for(let i=-1;!e.atEnd;)i+=e.count(),n.set(i,this.#t[i]);return n}remove(t=this.#t.flatMap((e,n)=>e?[n]:[])){return[...t].map(e=>{let n=this.#t[e];if(!n)
throw new m(`despawned slot ${e}, which is empty`);return this.#t[e]=void 0,this.entities.delete(n.id),this.touched.delete(n),n})}};var xe=class{catalog;population;post;replica;prediction;bulk;constructor(t,e,n,i){this.catalog=new Xt(t,e),this.post=new te(this.catalog,n),this.population=new Te(
this.catalog,{playerId:()=>n.playerId,find:(r,o)=>this.population.find(r,o),call:({id:r},o,a)=>{if(!this.prediction.predictor.stepper.call){if(r>0)return this.post.
call(r,o,a);throw new p(`${o.parameters.name} needs the server's actor, and this one is only predicted so far`)}},smoothed:(r,o)=>this.prediction.smoothed(r,o),
read:(r,o)=>this.prediction.stage.read(r,o),write:(r,o,a)=>this.prediction.stage.write(r,o,a),teleport:r=>this.prediction.stage.teleport(r)}),this.replica=new ee(
this.population,this.post,n.handlers),this.prediction=new Ae(e,n,this.replica,i),this.bulk=e.services.bulk&&new se(n,e.services.bulk.chunk_bytes),n.routes.set("\
stream",r=>this.replica.receiveStream(r)),n.routes.set("events",r=>this.replica.receiveEvent(r,this.prediction.predictor.tick)),n.routes.set("prediction.timing",
r=>this.prediction.onTiming(r)),n.onMap=()=>this.prediction.onMap(),n.channel("state").accept=r=>{let o=this.population.readUpdate(r);return this.prediction.onState(
this.population.tick),o}}end(t){this.post.end(t),this.bulk?.outbox.failAll(t),this.prediction.picture.run(1/0)}clear(){this.prediction.predictor.spawns.settle(1/0),
this.replica.clear(),this.prediction.picture.run(1/0)}update(){this.replica.apply(this.prediction.predictor.tick),this.prediction.simulate(),this.prediction.send(),
this.bulk?.update()}};var Ot={INIT:1,ACCEPT:3,DATA:4},g={PADDING:0,PING:1,ACK:2,CLOSE:3,SEGMENT:6,MESSAGE:7,FRAGMENT:8},Me={RELIABLE:0,UNRELIABLE:1,NEWEST:2,TRACKED:3},tn=["closed","\
timeout","kicked","refused","full","version","schema","key","protocol","limit","too_slow","replaced","seat_lost","shutdown","error","desync"],Gn=1024,Yn=11,en=48,
z=20,Re=1e4,Vn={datagram_bytes:1200,unreliable_bytes:64*1024,reliable_to_client_bytes:512*2**20,reliable_to_server_bytes:16*2**20,unacknowledged_bytes:8*2**20,before_login_bytes:4096,
nesting:32,calls_per_s:2e3,timeout_s:10,resume_s:30};var or=127,ar=5,Oe=class{due=!1;#t=[];#e=0;accept(t,e,n){let i=this.#t.findIndex(r=>r.first<t);i<0&&(i=this.#t.length),i===0&&(this.#e=n),this.#t[i]?.last===t-1?
Object.assign(this.#t[i],{last:t,reports:0}):this.#t.splice(i,0,{first:t,last:t,reports:0}),this.#t.splice(or),this.due||=e}write(t,e,n){if(this.due=!1,!this.#t.
length)return;let i=this.#t[0].last,r=O(Math.floor((n-this.#e)*Re),0,2097151),o=t.byte(g.ACK).varint(i).varint(r).byte(0).length-1,a=i+1;for(let l of this.#t){let c=t.
length;if(t.varint(a-l.last-1).varint(l.last-l.first).length>e){t.length=c;break}a=l.first,l.reports++,t.finish()[o]++}this.#t=this.#t.filter((l,c)=>c===0||l.reports<
ar)}};var lr=.06,cr=.5,hr=64,qn=.995,dr=1.5,ur=1024,Pe=class{constructor(t){this.linkIsReliable=t}linkIsReliable;nextSequence=0;flightBytes=0;rttS=.2;jitterS=0;#t=.1;#e=-1;#n=[];#i=new Map;#r=new Map;#s=-1;#o=0;#a=0;#l=0;#c=0;get loss(){
return this.#c?this.#l/this.#c:0}get leastRttS(){return Math.min(this.rttS,...this.#n)}sent(t,e){this.#i.size||(this.#o=e.at),this.#i.set(t,e),this.flightBytes+=
e.sizeBytes}readAck(t,e){let n=t.varint(),i=t.varint()/Re;if(n>=this.nextSequence)throw new m("acknowledged a packet that was never sent");let r=this.#i.get(n),
o=n+1;for(let a=t.byte();a>0;a--){let l=o-1-t.varint();o=l-t.varint();for(let c of this.#i.keys()){if(c>l)break;c>=o&&this.#d(c,!0)}for(let c of this.#r.keys()){
if(c>l)break;c>=o&&this.#r.delete(c)&&this.#u(!0)}}n<=this.#s||(this.#s=n,this.#o=e,this.#a=0,r&&this.#h(Math.max(e-r.at-i,0)))}#h(t){this.#e<0?(this.rttS=t,this.#t=
t/2):(this.#t+=(Math.abs(t-this.rttS)-this.#t)/4,this.rttS+=(t-this.rttS)/8,this.jitterS+=(Math.min(Math.abs(t-this.#e),.1)-this.jitterS)/16),this.#e=t,P(this.#n,
t,hr)}#d(t,e){let n=this.#i.get(t);this.#i.delete(t),this.flightBytes-=n.sizeBytes,e?this.#u(!0):this.#r.set(t,n.at);for(let i of n.receipts)i(e)}#u(t){this.#c=
this.#c*qn+1,this.#l=this.#l*qn+(t?0:1)}detectLosses(t){let e=Math.max(this.rttS,this.#e)*1.125+2*this.jitterS+.002;for(let[n,i]of this.#i){if(n>this.#s||t-i.at<=
e)break;this.#d(n,!1)}for(let[n,i]of this.#r){let r=n<this.#s;if(this.#r.size<=ur&&!(r&&t-i>e+dr))break;this.#r.delete(n),r&&this.#u(!1)}}probeDue(t){let e=this.
rttS+4*this.#t+lr,n=Math.max(e,Math.min(e*2**this.#a,cr));return!this.#i.size||t-this.#o<n?!1:(this.#o=t,this.#a++,this.linkIsReliable||this.giveUp(2),!0)}giveUp(t=this.#i.
size){for(let e of[...this.#i.keys()].slice(0,t))this.#d(e,!1)}};var mr=1.25,Ie=4096,pr=48*1024,fr=256,_e=class{constructor(t,e,n,i){this.mailroom=e;this.#t=Uint8Array.of(Ot.DATA,...t),this.recovery=new Pe(n),this.heardAt=this.#r=
i}mailroom;channels=[];urgent=[];recovery;reason=null;heardAt;#t;#e=new Oe;#n=new Float64Array(Ie).fill(-1);#i=-1;#r;handle(t,e){if(this.reason||!Dt(t,this.#t))
return;let n=new N(t,this.#t.length),i=n.varint();if(i<=this.#i-Ie||this.#n[i%Ie]===i)return;this.#n[i%Ie]=i,this.#i=Math.max(this.#i,i),this.heardAt=e;let r=!1;
for(;n.left;){let o=n.byte();if(o===g.PADDING)break;if(r||=o!==g.ACK,o===g.ACK)this.recovery.readAck(n,e);else if(o===g.CLOSE){this.reason={cause:tn[n.byte()]??
"closed",text:bt.decode(n.sized())};return}else if(o>=g.SEGMENT&&o<=g.FRAGMENT){if(!this.channels[n.byte()]?.read(o,n))return}else if(o!==g.PING)throw new m(`se\
nt the unknown frame type ${o}`)}this.#e.accept(i,r,e)}poll(t){let e=this.mailroom.limits.timeout_s;if(t-this.heardAt>e&&(this.reason??={text:`nothing heard for\
 ${e} s`,cause:"timeout"}),this.reason)return[];this.recovery.detectLosses(t);let n=this.recovery.probeDue(t)||t-this.#r>=Math.min(mr,e/4),i=[];for(;;){let r=this.#s(),
o=r.length,a=o+this.mailroom.payloadBytes+z,l=[];for(let h of this.urgent)h.write(r,a,l);if(this.recovery.flightBytes<pr)for(let h of this.channels)h.write(r,a,
l);n&&r.length===o&&r.byte(g.PING);let c=r.length>o;if(!c&&!this.#e.due)return i;i.length||this.#e.write(r,a+en,t),c&&(this.recovery.sent(this.recovery.nextSequence,
{at:t,sizeBytes:r.length,receipts:l}),this.#r=t),i.push(this.#o(r)),n=!1}}goodbye({text:t,cause:e}){let n=this.#s().byte(g.CLOSE).byte(tn.indexOf(e));return this.#o(
n.sized(tt.encode(t).subarray(0,fr)))}#s(){return new E().bytes(this.#t).varint(this.recovery.nextSequence)}#o(t){return this.recovery.nextSequence++,t.finish()}};
function Xn(s){return s-Yn-en-z}var Jn=4*2**20,yr=64,br=8,Pt=class extends ht{#t=new E;#e=0;#n=0;#i=0;#r=new Map;#s=[];#o=0;#a=new Map;#l=new E;get#c(){return this.#e+this.#t.length}get flushed(){
return this.#i===this.#c}send(t){let e=this.mailroom.limits;R(t.length,e,"reliable_to_server_bytes"),R(this.#c-this.#i,e,"unacknowledged_bytes"),this.#t.varint(
2*t.length).bytes(t)}write(t,e,n){for(;;){let i=this.#h(e-t.length-z);if(!i)return;t.byte(g.SEGMENT).byte(this.number).varint(i.offset).sized(i.data),n.push(r=>r?
this.#d(i):this.#s.push(i))}}#h(t){if(this.#s.length)return this.#s[0].data.length<=t?this.#s.shift():void 0;let e=this.#n,n=Math.min(this.#c,this.#i+Jn)-e;if(n<=
0||t<Math.min(n,yr))return;this.#n+=Math.min(n,t);let i=this.#t.finish(),r=this.#n-this.#e,o=i.slice(e-this.#e,r);return 2*r>=i.length&&(this.#t=new E().bytes(i.
subarray(r)),this.#e=this.#n),{offset:e,data:o}}#d({offset:t,data:e}){this.#r.set(t,e.length);for(let n=this.#r.get(this.#i);n;n=this.#r.get(this.#i))this.#r.delete(
this.#i),this.#i+=n}read(t,e){t!==g.SEGMENT&&this.unexpected(t);let n=e.varint(),i=e.sized();if(n>this.#o+Jn)throw new m("sent reliable data beyond the window");
n>=this.#o&&i.length&&this.#a.set(n,i);for(let r=this.#a.get(this.#o);r;r=this.#a.get(this.#o))this.#a.delete(this.#o),this.#o+=r.length,this.#l.bytes(r);return this.#u(),
!0}#u(){let t=new N(this.#l.finish()),e=0;for(;wr(t);){let n=t.varint();if(n%2)throw new m("sent a message by a side channel that this client never opened");if(R(
n/2,this.mailroom.limits,"reliable_to_client_bytes",m),n/2>t.left)break;this.mailroom.inbox.push([this.name,t.take(n/2)]),e=t.position}e&&(this.#l=new E().bytes(
t.data.subarray(e)))}};function wr({data:s,position:t,left:e}){return e>=br||s.subarray(t).some(n=>n<128)}var gr=256*1024,kr=128,vr=8,Le=class extends ht{newestOnly=!1;accept=null;#t=[];#e=0;#n=0;#i=-1;#r=new Map;send(t){for(R(t.length,this.mailroom.limits,"unreliab\
le_bytes");this.#e>gr;)this.#s();this.#t.push({number:this.#n++,data:t,written:0}),this.#e+=t.length+z}#s(){this.#e-=(this.#t.shift()?.data.length??0)+z}write(t,e){
for(;this.#t.length;){let n=this.#t[0],{number:i,data:r,written:o}=n,a=e-t.length-z,l=r.length<=this.mailroom.payloadBytes,c=l?r.length:Math.min(r.length-o,Math.
max(a,kr));if(c>a)return;t.byte(l?g.MESSAGE:g.FRAGMENT).byte(this.number),(this.newestOnly||!l)&&t.varint(i),l||t.varint(r.length).varint(o),t.sized(r.subarray(
o,o+c)),n.written+=c,n.written===r.length&&this.#s()}}read(t,e){if(t===g.MESSAGE)return this.#o(this.newestOnly?e.varint():0,e.sized());t!==g.FRAGMENT&&this.unexpected(
t);let[n,i,r,o]=[e.varint(),e.varint(),e.varint(),e.sized()];if(R(i,this.mailroom.limits,"unreliable_bytes",m),r+o.length>i)throw new m("sent a fragment that do\
es not fit its message");let a=this.#r.get(n)??new Map;if(this.#r.set(n,a.set(r,o)),[...a.values()].reduce((c,h)=>c+h.length,0)<i){for(let c of[...this.#r.keys()].
slice(0,-vr))this.#r.delete(c);return!0}this.#r.delete(n);let l=new E;for(let c of K(a.keys()))l.bytes(a.get(c));return this.#o(n,l.finish())}#o(t,e){return this.
accept?this.accept(e):((!this.newestOnly||t>this.#i)&&this.mailroom.inbox.push([this.name,e]),this.#i=Math.max(this.#i,t),!0)}};var Er=16,Sr=6,Ar=.05,Tr=1,xr=.02,nn=.25,De=class{#t=[];#e;#n;#i=-1/0;#r;constructor(t,e){this.#e=this.#n=t-e,this.#r=e}ask(t){if(t-this.#i<(this.#t.length<Sr?Ar:
Tr))return null;this.#i=t;let e=new E;return e.view(8).setFloat64(0,t,!0),e.finish()}answer(t,e){if(t.length!==16)throw new m("sent a malformed clock sample");let[
n,i]=[0,8].map(a=>et(t).getFloat64(a,!0)),r={rttS:e-n,offsetS:i-(n+e)/2};Math.abs(r.offsetS-this.#e)>r.rttS/2+nn&&(this.#t=[]),P(this.#t,r,Er);let o=[...this.#t].
sort((a,l)=>a.rttS-l.rttS).slice(0,Math.max(this.#t.length/3,1));this.#e=K(o.map(({offsetS:a})=>a))[o.length>>1],this.#t.length===1&&(this.#n=Math.max(this.#n,this.#e))}timeS(t){
let e=this.#e-this.#n,n=(t-this.#r)*(e<-nn?.9:xr);return this.#n+=e>nn?e:O(e,-n,n),this.#r=t,t+this.#n}};var Mr=109,Rr=25,Or=8,Pr=4;function Qn(s){let t=new Uint8Array(Mr);return t.set([Ot.INIT,...tt.encode("tickwire")]),t.set(s,Rr),t}function Zn(s,t){let e=Uint8Array.
of(Ot.ACCEPT,...t.subarray(0,Or));return s.length===e.length+Pr&&Dt(s,e)?s.subarray(e.length):null}var Ir=.5,_r=.2,Lr=4,Dr=8192,rn=class{nonce=crypto.getRandomValues(new Uint8Array(32));link=null;waiting=[];fault=null;refused=!1;abandoned=!1;openedAt=1/0;initAt=-1/0},
We=class{constructor(t,e,n){this.dial=t;this.mailroom=e;this.wake=n}dial;mailroom;wake;connection=null;fault="";refused=!1;bytesSent=0;bytesReceived=0;#t=null;#e=-1/0;get transport(){
return this.#t?.link?.transport??""}#n(){let t=new rn;return this.dial({opened(e){t.abandoned?e.close():t.link=e},received:e=>{t.waiting.length<Dr&&t.waiting.push(
e),this.wake()},lost:(e,n=!1)=>{Object.assign(t,{fault:e,refused:n}),this.wake()}}),t}receive(t,e){!this.#t&&t>=this.#e&&(this.#t=this.#n());let n=this.#t;if(n){
n.link&&(n.openedAt=Math.min(n.openedAt,t));for(let i of n.waiting.splice(0)){this.bytesReceived+=i.length;let r=this.connection?null:Zn(i,n.nonce);if(r?this.connection=
new _e(r,this.mailroom,n.link?.reliable??!1,t):this.connection?.handle(i,t),this.connection&&e(this.connection),n.abandoned)return}!this.connection&&t-n.openedAt>
Lr&&(n.fault??="the link opened, but was silent"),n.fault!==null&&(this.fault=n.fault,this.refused=n.refused,this.connection?this.connection.reason??={text:"the\
 link was lost",cause:"timeout"}:this.startOver(t+Ir))}}poll(t){let e=this.#t;this.connection?this.send(this.connection.poll(t)):e?.link&&t-e.initAt>=_r&&(e.initAt=
t,this.send([Qn(e.nonce)]))}send(t){for(let e of t)this.bytesSent+=e.length,this.#t?.link?.send(e)}startOver(t){this.#t&&(this.#t.abandoned=!0),this.#t?.link?.close(),
this.connection?.recovery.giveUp(),this.#t=this.connection=null,this.#e=t}};var Wr=2,ti=64,Nr=2,Cr=3,Ur=0,W={HELLO:0,CHALLENGE:1,RESUME:2,RESUMED:3,LOG_IN:4,WELCOME:5,MAP:7,NET_SPEED:8,LOADED:9,RESTARTED:10},Ne=class{constructor(t,e,n,i,r){
this.options=t;this.handlers=n;this.onSchema=r;let{name:o="",token:a="",options:l={},netSpeedBytesS:c=1}=t;if(typeof o!="string"||[...o].length>ti)throw new p(`\
name must be a string of at most ${ti} characters`);if(typeof a!="string")throw new p("token must be a string");if(!Number.isInteger(c)||c<1)throw new p("netSpe\
edBytesS must be above 0");if(l?.constructor!==Object)throw new p("options must be a plain object");w(l),this.dialer=new We(e,this,i),this.routes.set("clock",h=>this.
clock?.answer(h,this.now)),this.routes.set("session",h=>this.#h(A(h)))}options;handlers;onSchema;limits=Vn;inbox=[];dialer;routes=new Map;onMap=()=>{};now=-1/0;clock=null;playerId=0;map={
name:"",settings:{},value:null};connected=!1;reason=null;finished=!1;#t=[];#e=[];#n=null;#i=null;#r=0;#s=null;get payloadBytes(){return Xn(Math.min(this.limits.
datagram_bytes,Gn))}channel(t){let e=this.#t.find(n=>n.name===t);if(!e)throw new m(`has no channel ${t}`);return e}receive(t){this.now=Math.max(t,this.now),this.
clock||(this.#s??=this.now+this.limits.timeout_s),this.dialer.receive(this.now,e=>{e.channels.length||this.#o(e);for(let[n,i]of this.inbox.splice(0)){if(this.reason)
return;n==="control"?this.#a(A(i),e):this.routes.get(n)?.(i)}})}#o(t){t.channels=t.urgent=[new Pt(0,"control",this)],t.channels[0].send(w([W.HELLO,Wr,null]))}#a([
t,...e],n){if(t===W.CHALLENGE&&this.#n)this.#i=e,n.channels[0].send(w([W.RESUME,e[0],this.#n[1]]));else if(t===W.CHALLENGE&&!this.clock)this.#c(e),this.#l(n);else if(t===
W.RESUMED&&this.#n&&!this.connected)this.#l(n),this.handlers.emit("resumed",!1);else if(t===W.RESTARTED&&this.#i&&!this.connected)this.playerId=0,this.#r++,this.
handlers.emit("resumed",!0),this.reason||this.#c(this.#i),this.reason||this.#l(n);else throw new m(`sent the login message ${t} out of turn`)}#l(t){t.urgent=[t.
channels[0],...this.#e],t.channels=[t.channels[0],...this.#t],this.connected=!0,this.#s=null}#c([t,e,,n,i,r,o]){let a=[["session",Me.RELIABLE,1],...r];this.limits=
i,this.#t=a.map(([f,b],D)=>b===Me.RELIABLE?new Pt(D+1,f,this):Object.assign(new Le(D+1,f,this),{newestOnly:b===Me.NEWEST})),this.#e=this.#t.filter((f,b)=>a[b][2]===
Ur),this.clock=new De(n,this.now),this.onSchema(e,o);let{name:l="",token:c="",options:h={},netSpeedBytesS:d}=this.options,u=w([W.LOG_IN,t,0,l,c,h,this.#n]);try{
R(u.length,i,"before_login_bytes")}catch(f){f instanceof L&&this.close({text:`the login of ${f.message}`,cause:"limit"});return}this.channel("session").send(u),
d&&this.channel("session").send(w([W.NET_SPEED,d]))}#h([t,...e]){if(t===W.WELCOME)[this.playerId]=this.#n=e.slice(1);else if(t===W.MAP)this.#d(...e);else throw new m(
`sent the login message ${t} out of turn`)}async#d(t,e,n){let i=++this.#r;this.onMap();try{let r=this.options.loadMap?.(e,n)??null;if(r instanceof Promise&&(r=await r),
i!==this.#r||this.reason)return;this.map={name:e,settings:n,value:r},this.channel("session").send(w([W.LOADED,t])),this.handlers.emit("mapLoaded",e)}catch(r){if(i!==
this.#r)return;this.handlers.report(r),this.close({text:`the client could not load the map "${e}": ${r}`,cause:"error"})}}send(){let t=this.connected&&this.playerId&&
this.clock?.ask(this.now);t&&this.channel("clock").send(t),this.dialer.poll(this.now),this.reason?this.#m(this.reason):this.#u()}#u(){let{dialer:t,now:e}=this,n=t.
connection?.reason;if(t.refused)this.close({text:t.fault,cause:"refused"});else if(n&&(n.cause!=="timeout"||!this.#n||!this.limits.resume_s))this.close(n);else if(e>=
(this.#s??1/0))this.close({text:`no answer from the server${t.fault&&`: ${t.fault}`}`,cause:"timeout"});else if(n){if(t.startOver(e),!this.connected)return;this.
connected=!1,this.#s=e+this.limits.resume_s,this.handlers.emit("reconnecting")}}close(t){this.reason||(this.reason=t,this.connected=!1,this.#s=this.now+Nr,this.
dialer.poll(this.now),this.#m(t),this.handlers.emit("disconnected",t),this.handlers.clear())}#m(t){let e=this.dialer.connection;(!(!e?.reason&&e?.channels.some(
i=>!i.flushed))||t.cause==="protocol"||this.now>=(this.#s??0))&&this.finish()}finish(){let{connection:t}=this.dialer;for(let e=0;e<Cr&&t&&this.reason;e++)this.dialer.
send([t.goodbye(this.reason)]);this.dialer.startOver(1/0),this.finished=!0}};var Ce=class{#t;#e;constructor(t,e){this.#t=t,this.#e=e}get tick(){let t=this.#e();if(!t)return 0;let{stepper:e,tick:n}=t.prediction.predictor;return e.call?.worldTick??
t.replica.worldTickAt(n)}get replaying(){return this.#e()?.prediction.predictor.stepper.replaying??!1}get paused(){return this.#e()?.replica.beat.paused??!1}get players(){
return[...this.#e()?.population.players.values()??[]]}get map(){return this.#t.map.value}get mapName(){return this.#t.map.name}get settings(){return this.#t.map.
settings}#n(t=[],e){let n=e===void 0?void 0:this.#e()?.catalog.under(e);return[...t].filter(({layout:i})=>n?.includes(i)??!0)}#i(t=[]){let e=[...this.#e()?.prediction.
predictor.spawns.waiting??[]].map(({entity:n})=>n);return[...t,...e].filter(({alive:n})=>n)}all(t){return this.#n(this.#i(this.#e()?.population.entities.values()),
t).map(({actor:n})=>n)}drawn(t){return this.#n(this.#e()?.prediction.picture.drawn,t).map(({actor:n})=>n.smoothed)}get(t){let e=this.#e()?.population.entities.get(
t)??this.#i().find(n=>n.id===t);return e?.alive?e.actor:null}one(t){let e=this.all(t);if(e.length!==1)throw new p(`expected one ${t}, but ${e.length} are in vie\
w`);return e[0]}mine(t){return this.#n(this.#i(this.#e()?.replica.publisher.mine),t).filter(n=>n.isMine).sort((n,i)=>Number(i.isPawn)-Number(n.isPawn)||Je(n,i))[0]?.
actor??null}player(t){return this.#e()?.population.players.get(t)??null}random(){return this.#e()?.prediction.predictor.stepper.call?.random()??Math.random()}uniform(t,e){
return t+(e-t)*this.random()}randint(t,e){let n=e-t+1;if(![t,n].every(Number.isSafeInteger)||n<1)throw new p(`randint takes two whole numbers, the lower first; \
not ${t} and ${e}`);for(let i=2**n.toString(2).length;;){let r=Math.floor(this.random()*i);if(r<n)return t+r}}choice(t){if(!t.length)throw new p("choice needs s\
omething to choose from");return t[this.randint(0,t.length-1)]}rewind(t,e){let n=this.#e()?.prediction;return n?n.stage.rewind(t?.id===this.#t.playerId,n.viewTick,
e):e()}spawn(t,e={},{owner:n,parent:i}={}){let r=this.#e();if(!r)throw new p("world.spawn is for a simulate or step function");let{game:o,layouts:a}=r.catalog,l=a.
find(h=>h.name===t)??X(o,"actor class",t,a),c=(i?i.owner:n)?.id??0;return r.prediction.stage.spawn(l,e,c,Math.max(i?.id??0,0)).actor}despawn(t){this.#e()?.prediction.
stage.despawn(vn(t))}};var ei=16,Br=.5,Fr=.1,ni=["joined","spawned","despawned","playerJoined","playerLeft","mapLoaded","snapshot","block","reconnecting","resumed","disconnected"],Ue=class{world;joined;codebook=new Wt;maxRewindS;predicting=!0;interpolating=!0;#t;#e;#n;#i;#r=null;#s=[];#o=null;#a=-1/0;#l=!1;constructor(t){
if(this.maxRewindS=t.maxRewindS??Br,!(this.maxRewindS>=0))throw new p("maxRewindS must be 0 or more");this.#t=t.clock??(()=>performance.now()/1e3),this.#e=new _t(
t.onError??(i=>console.error(i)));let e=()=>{let i=this.#t();this.#l||i-this.#a>Fr&&i-this.#n.now>ei/2e3&&this.#h()},n=t.dial??cn(t);this.#n=new Ne(t,n,this.#e,
t.clock?()=>{}:e,this.#c.bind(this)),this.world=new Ce(this.#n,()=>this.#r),this.joined=new Promise((i,r)=>{this.#e.add("joined",i),this.#e.add("disconnected",({
text:o,cause:a})=>{this.#r?.end(`disconnected: ${o}`),r(new(a==="refused"?H:_)(o))})}),this.joined.catch(()=>{}),t.clock||(this.#i=setInterval(e,ei)),(t.leaveWithPage??
!0)&&globalThis.addEventListener?.("pagehide",this.#m)}#c(t,e){this.#r&&(this.#r.end("the server restarted from a save"),this.#r.clear(),this.#o=this.controls);
let n=new xe(t,e,this.#n,this);this.#r=n;for(let i of this.#s.splice(0))this.#e.guard(()=>i(n.catalog));this.#e.guard(()=>n.prediction.setControls(this.#o))}get player(){
return this.#r?.replica.player??null}get reason(){return this.#n.reason}get serverTimeS(){return this.#n.clock?.timeS(this.#n.now)??0}get controls(){return this.#r?
this.#r.prediction.controls:this.#o}set controls(t){this.#r?.prediction.setControls(t),this.#o=t}get stats(){let{transport:t,bytesSent:e,bytesReceived:n,connection:i}=this.#n.
dialer,{predictor:r,tickS:o=0,ahead:a,behind:l}=this.#r?.prediction??{},c=r?.corrections??0,{rttS:h=0,loss:d=0}=i?.recovery??{},[u,f]=[a?.offset??0,0-(l?.offset??
0)].map(b=>b*o*1e3);return{transport:t,rttMs:h*1e3,loss:d,bytesSent:e,bytesReceived:n,corrections:c,leadMs:u,delayMs:f}}update(){if(this.#l)throw new p("update(\
) was called from inside an update");this.#a=this.#t(),this.#h()}#h(){let t=this.#n;this.#l=!0;try{t.finished||t.receive(this.#t()),t.reason||this.#r?.update(),
t.finished||t.send()}catch(e){let n=e instanceof m?e.message:`sent something unreadable (${e})`;t.close({text:`protocol error: the server ${n}`,cause:"protocol"}),
t.finish()}this.#l=!1,t.finished&&this.#p()}#d(t){this.#r?t(this.#r.catalog):this.#s.push(t)}#u(t,e,n){return this.#e.add(n?.drawn?yt(t):t,e)}on(t,e,n){if(!ni.includes(
t))throw new p(`there is no event ${t}; there are ${ni.join(", ")}`);if(n?.drawn&&t!=="spawned"&&t!=="despawned")throw new p(`drawn is for calls, messages, chan\
ges, spawned and despawned; ${t} is not drawn`);return this.#u(t,e,n)}onChange(t,e,n,i){return this.#d(r=>{let{fields:o}=r.under(t)[0];return o.some(a=>a.name===
e)||X(t,"field",e,o)}),this.#u(St(t,e),n,i)}onCall(t,e,n,i){return this.#d(r=>{let o=r.under(t)[0].calls.filter(({toServer:a})=>!a);return o.some(a=>a.name===e)||
X(t,"call to clients",e,o)}),this.#u(He(t,e),n,i)}onMessage(t,e,n){return this.#d(i=>i.message(t)),this.#u(Ge(t),e,n)}predict(t,e={}){let n=dn(e);this.#d(i=>un(
i,t,n)),this.codebook.add(t,n)}send(t,e={},{reliable:n=!0}={}){if(!this.#r?.replica.player)throw new p("the client has not joined; await client.joined first");this.#r.
post.message(t,e,n)}upload(t,e=""){if(!this.player||this.reason)throw new p("the client is not in the game; await client.joined first");if(!this.#r?.bulk)throw new p(
"the game has no bulk channel; add Bulk() to its services");return this.#r.bulk.outbox.add(t,e)}close(t="the player left"){this.#n.close({text:t,cause:"closed"}),
this.#n.finished&&this.#p()}#m=()=>{this.close(),this.#n.finish()};#p(){clearInterval(this.#i),globalThis.removeEventListener?.("pagehide",this.#m)}};function mc(s={}){return new Ue(s)}export{v as FieldError,L as LimitError,m as ProtocolError,H as Refused,ft as RequestFailed,_ as TickwireError,p as UsageError,mc as connect};
