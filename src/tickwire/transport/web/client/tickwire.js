// The tickwire browser client, built from clients/js. MIT licence.
var W=class extends Error{name="TickwireError"},v=class extends W{name="FieldError"},N=class extends W{name="LimitError"},m=class extends W{name="UsageError"},p=class extends W{name="\
ProtocolError"},G=class extends W{name="Refused"},bt=class extends W{name="RequestFailed"};var wt=r=>`drawn ${r}`,Lt=class{constructor(t){this.report=t}report;#t=new Map;add(t,e){return this.#t.set(t,[...this.#t.get(t)??[],e]),()=>{this.#t.set(t,this.#t.
get(t)?.filter(n=>n!==e)??[])}}has(t){return!!this.#t.get(t)?.length}emit(t,...e){for(let n of this.#t.get(t)??[])this.guard(()=>n(...e))}clear(){this.#t.clear()}guard(t){
try{t()}catch(e){this.report(e)}}};function cn(r,t){let e=new WebSocket(r),n=setTimeout(()=>e.close(),5e3);e.binaryType="arraybuffer",e.onmessage=({data:i})=>t.received(new Uint8Array(i)),e.onclose=
({code:i})=>{clearTimeout(n),t.lost(`the WebSocket to ${r} closed with code ${i}`)},e.onopen=()=>{clearTimeout(n),t.opened({transport:"websocket",reliable:!0,send(i){
e.readyState===e.OPEN&&e.bufferedAmount<1048576&&e.send(i)},close:()=>e.close()})}}var st=new TextEncoder,gt=new TextDecoder("utf-8",{ignoreBOM:!0});function Dt(r){return Uint8Array.from(r.match(/../g)??[],t=>Number.parseInt(t,16))}function Wt(r,t){
return t.every((e,n)=>r[n]===e)}function rt(r){return new DataView(r.buffer,r.byteOffset,r.length)}var E=class{length=0;#t=new Uint8Array(64);#e(t){if(this.length+
t>this.#t.length){let e=new Uint8Array(Math.max(2*this.#t.length,this.length+t));e.set(this.#t),this.#t=e}return this.length+=t,this.length-t}byte(t){let e=this.#e(
1);return this.#t[e]=t,this}bytes(t){let e=this.#e(t.length);return this.#t.set(t,e),this}view(t){let e=this.#e(t);return new DataView(this.#t.buffer,e,t)}varint(t){
let e=t;for(;e>=128;e=Math.floor(e/128))this.byte(e%128+128);return this.byte(e)}sized(t){return this.varint(t.length).bytes(t)}finish(){return this.#t.subarray(
0,this.length)}},U=class{constructor(t,e=0){this.data=t;this.position=e}data;position;get left(){return this.data.length-this.position}byte(){if(this.left<1)throw new p(
"sent a frame that is cut short");return this.data[this.position++]}take(t){if(t>this.left)throw new p("sent a frame that is cut short");return this.position+=t,
this.data.subarray(this.position-t,this.position)}varint(){let t=0;for(let e=0;e<56;e+=7){let n=this.byte();if(t+=(n&127)*2**e,n<128)return t}throw new p("sent \
a number longer than 8 bytes")}sized(){return this.take(this.varint())}};var ui=2500,mi=100,kt=256;async function un(r,t){if(typeof WebTransport>"u")throw new Error("there is no WebTransport here; it needs a recent browser, and a pag\
e from https or localhost");let[e,n]=r.replace(/^wt:/,"https:").split("#key="),i=new WebTransport(e,n?{serverCertificateHashes:[{algorithm:"sha-256",value:Dt(n)}]}:
{}),s=i.closed.then(()=>"the WebTransport session was closed",String),o=setTimeout(()=>i.close(),ui);await i.ready.finally(()=>clearTimeout(o));let a=Object.assign(
i.datagrams,{incomingHighWaterMark:kt,incomingMaxBufferedDatagrams:kt,outgoingHighWaterMark:kt,outgoingMaxBufferedDatagrams:kt}),l=(a.createWritable?.()??a.writable).
getWriter();t.opened({transport:"webtransport",reliable:!1,send(c){(l.desiredSize??-1/0)>-kt&&l.write(c).catch(dn)},close:()=>{setTimeout(()=>i.close(),mi)}});let h=pi(
a.readable.getReader(),t).catch(dn);Promise.all([s,h]).then(([c])=>t.lost(c))}async function pi(r,t){for(let e=await r.read();!e.done;e=await r.read())t.received(
e.value)}function dn(){}var fi=2e3,mn=["auto","webtransport","websocket"],yi=/^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;function pn({url:r=globalThis.location?.origin,transport:t="\
auto",token:e,options:n}){if(!mn.includes(t))throw new m(`transport is one of ${mn}, not ${t}`);if(!/^(https?|wss?|wt):\/\/[^/]/.test(r))throw new m(`url must s\
tart with http://, https://, ws://, wss:// or wt://, not ${r}`);let i=r.startsWith("wt:")?r:null,s=new URL(r.replace(/^ws/,"http").replace(/#.*/,"")),o=/^(https|wss|wt):/.
test(r)||yi.test(s.hostname)||r.endsWith("#key=any"),a=e?"the token":n?.reservation?"the reservation's ticket":"";if(a&&!o)throw new m(`${s.origin} does not pro\
ve who it is, so anyone on the way could take ${a}; use https:// or wss://, which have TLS, or end the url in #key=any to accept whoever answers`);let l=t!=="we\
btransport"&&!i,h=!1;async function c(d){let{webtransport:u,refusal:f}=i?{webtransport:i,refusal:""}:await bi(s);if(f)return d.lost(f,!0);if(!l||u&&t==="auto"&&
!h)try{if(!u)throw new Error(`${s} offers no WebTransport`);return h=!0,await un(u,{...d,received(y){h=!1,d.received(y)}})}catch(y){if(!l)throw y}cn(s.href.replace(
/^http/,"ws"),d)}return d=>{c(d).catch(u=>d.lost(String(u)))}}async function bi(r){try{let t=`${r.origin}${r.pathname.replace(/\/$/,"")}/tickwire.json`,e=globalThis.
location?`?origin=${encodeURIComponent(location.origin)}`:"",n=await fetch(t+e,{signal:AbortSignal.timeout(fi)}),i=await n.text();return n.status===403&&i.includes(
"?origins=")?{refusal:i.trim()}:{...JSON.parse(i)}}catch{return{}}}var fn=["owner","everyone","nobody"],Nt=class{revision=0;#t=new Map;#e=new WeakMap;#n=new Set;add(t,e){this.#t.set(t,{...this.#t.get(t),...e}),this.#e=new WeakMap,
this.revision++}of(t){if(!this.#e.has(t)){let e=t.lineage.flatMap(n=>this.#t.get(n)??[]).reverse();this.#e.set(t,e.length?Object.assign({},...e):null)}return this.#e.
get(t)??null}warnOfMissing({name:t,controls:e}){this.#n.has(t)||(this.#n.add(t),console.warn(`tickwire: the server expects this client to predict ${t}, so it do\
es not rewind it for hits. It is drawn in the past until you call client.predict("${t}", { ${e?"simulate":"step"} }); or declare the class with predicted_by="no\
body".`))}};function yn(r){if(typeof r=="function")return{simulate:r};if(typeof r!="object"||!r)throw new m("predict takes a function, or { simulate, step }");let t=Object.
entries(r).filter(([,e])=>e!==void 0);for(let[e,n]of t)if(e==="simulate"||e==="step"){if(typeof n!="function")throw new m(`${e} must be a function`)}else{if(e!==
"predictedBy")throw new m(`predict has no option ${e}; it has simulate, step, predictedBy`);if(!fn.includes(n))throw new m(`predictedBy is one of ${fn.join(", ")}\
, not ${n}`)}return Object.fromEntries(t)}function bn(r,t,{simulate:e}){let n=r.under(t);if(e&&!n.some(({controls:i})=>i))throw new m(`${t} has no simulate meth\
od`);if(!e&&!n.some(({predicted:i})=>i.length))throw new m(`${t} has no field with predicted=True, so nothing of it runs ahead`)}var Ct=new DataView(new ArrayBuffer(8));function K(r){return Number.isSafeInteger(Number(r))?Number(r):r}function Ut(r){return Ct.setBigInt64(0,BigInt(r)),Ct.getFloat64(
0)}function wn(r){return Ct.setFloat64(0,r),K(Ct.getBigInt64(0))}var vn=256,ot=class{constructor(t){this.value=t}value};function b(r,t=new E){return ze(t,r,0),t.finish()}function A(r){let t=new U(r),e=En(t,0);if(t.left)throw new p(
"sent bytes after the end of a message");return e}function ze(r,t,e){if(e>vn)throw new v("a value is nested too deeply to be sent");if(t==null)r.byte(192);else if(typeof t==
"boolean")r.byte(t?195:194);else if(typeof t=="bigint"||Number.isSafeInteger(t)&&!Object.is(t,-0))wi(r,BigInt(t));else if(typeof t=="number"||t instanceof ot)r.
byte(203).view(8).setFloat64(0,t instanceof ot?t.value:t);else if(typeof t=="string"){let n=st.encode(t);Ft(r,n.length,32,160,217,218).bytes(n)}else if(t instanceof
Uint8Array)Ft(r,t.length,0,0,196,197).bytes(t);else if(Array.isArray(t)){Ft(r,t.length,16,144,0,220);for(let n of t)ze(r,n,e+1)}else if([Object.prototype,null].
includes(Object.getPrototypeOf(t))){let n=Object.entries(t);Ft(r,n.length,16,128,0,222);for(let i of n.flat())ze(r,i,e+1)}else throw new v(`${String(t)} is not \
plain data, so it cannot be sent`)}function Ft(r,t,e,n,i,s){return t<e?r.byte(n+t):t<256&&i?r.byte(i).byte(t):t<65536?r.byte(s).view(2).setUint16(0,t):(r.byte(s+
1),r.view(4).setUint32(0,t)),r}function wi(r,t){if(t>=-32n&&t<128n){r.byte(Number(t)&255);return}let e=t<0n?BigInt.asIntN:BigInt.asUintN,n=[8,16,32,64].findIndex(
i=>e(i,t)===t);if(n<0)throw new v(`${t} does not fit in 64 bits`);r.byte((t<0n?208:204)+n);for(let i=(8<<n)-8;i>=0;i-=8)r.byte(Number(t>>BigInt(i)&0xffn))}function En(r,t){
if(t>vn)throw new p("sent a value that is nested too deeply");let e=r.byte(),n=i=>Number(gn(r,i,!1));if(e<128)return e;if(e<144)return kn(r,e-128,t);if(e<160)return He(
r,e-144,t);if(e<192)return gt.decode(r.take(e-160));if(e>=224)return e-256;if(e===192)return null;if(e===194||e===195)return e===195;if(e>=196&&e<=198)return new Uint8Array(
r.take(n(e-196)));if(e===202)return rt(r.take(4)).getFloat32(0);if(e===203)return rt(r.take(8)).getFloat64(0);if(e>=204&&e<=211)return gn(r,e&3,e>=208);if(e>=217&&
e<=219)return gt.decode(r.take(n(e-217)));if(e===220||e===221)return He(r,n(e-219),t);if(e===222||e===223)return kn(r,n(e-221),t);throw new p(`sent the MessageP\
ack type ${e}, which this client does not read`)}function gn(r,t,e){let n=rt(r.take(1<<t));return t===0?e?n.getInt8(0):n.getUint8(0):t===1?e?n.getInt16(0):n.getUint16(
0):t===2?e?n.getInt32(0):n.getUint32(0):K(e?n.getBigInt64(0):n.getBigUint64(0))}function He(r,t,e){if(t>r.left)throw new p("sent a message that is cut short");return Array.
from({length:t},()=>En(r,e+1))}function kn(r,t,e){let n=He(r,2*t,e);return Object.fromEntries(Array.from({length:t},(i,s)=>[String(n[2*s]),n[2*s+1]]))}var at=()=>null,lt=64;function vt([r,t]=[0,lt],e=1){return[r+e,t]}var x=class{constructor(t){this.label=t}label;toWire(t){return t}fromWire(t,e){return this.check(
t)}wrong(t,e){let n=typeof e=="object"&&e?Object.prototype.toString.call(e):String(e);throw new v(`${this.label} must be ${t}, not ${typeof e} ${n.slice(0,40)}`)}checkLength(t,e=1/0){
if(t>e)throw new v(`${this.label} has length ${t}, above its max_length of ${e}`)}};function w(r,t){if(r===t)return!0;if(typeof r!="object"||typeof t!="object"||
!r||!t)return!1;if(Symbol.iterator in r&&Symbol.iterator in t){let[e,n]=[[...r],[...t]];return e.length===n.length&&e.every((i,s)=>w(i,n[s]))}return[r,t].every(
e=>e.constructor===Object)&&w(Object.entries(r),Object.entries(t))}var Et=class extends x{constructor(e,n){super(e);this.type=n}type;zero(){return new Uint8Array}check(e){return e instanceof Uint8Array||this.wrong("a Uint8Array",
e),this.checkLength(e.length,this.type.max_length),new Uint8Array(e)}},Bt=class extends Et{zero(){return""}check(t){return typeof t!="string"&&this.wrong("a str\
ing",t),t.length>(this.type.max_length??1/0)&&this.checkLength([...t].length,this.type.max_length),t}},q=class{},Q=class extends x{constructor(e,n){super(e);this.
target=n}target;zero(){return null}check(e){return e===null||e instanceof q&&e.$is(this.target)?e:this.wrong(`a ${this.target} or null`,e)}toWire(e){return e instanceof
q&&e.alive?Math.max(e.id,0):0}fromWire(e,n){return e?n(e,this.target==="Player"):null}},$t=class extends x{constructor(e,n){super(e);this.values=n}values;zero(){
return this.values[0]}check(e){return this.values.includes(e)?e:this.wrong(`one of ${this.values.join(", ")}`,e)}toWire(e){return this.values.indexOf(e)}fromWire(e){
return this.check(this.values[e])}};var Y=class extends x{constructor(e,n,i){super(e);this.item=n;this.maxLength=i}item;maxLength;itemsOf(e){return Array.isArray(e)||e instanceof Set?[...e]:this.wrong(
"an array or a Set",e)}build(e){return e}zero(){return this.build([])}check(e,n){let i=this.itemsOf(e);return this.checkLength(i.length,this.maxLength),this.build(
i.map(s=>this.item.check(s,vt(n))))}toWire(e){return this.itemsOf(e).map(n=>this.item.toWire(n))}fromWire(e,n){return this.build(e.map(i=>this.item.fromWire(i,n)))}},
jt=class extends Y{build(t){return new Set(this.item instanceof Q?t.filter(Boolean):t)}},Kt=class extends Y{constructor(e,n,i,s){super(e,new St(e,[n,i]),s);this.
key=n}key;check(e,n){return super.check(e,vt(n,-1))}itemsOf(e){return e instanceof Map?[...e]:this.wrong("a Map",e)}build(e){let n=e;return new Map(this.key instanceof
Q?n.filter(([i])=>i):n)}},St=class extends x{constructor(e,n){super(e);this.kinds=n}kinds;zero(){return this.kinds.map(e=>e.zero())}check(e,n){let i=this.kinds.
length;return(!Array.isArray(e)||e.length!==i)&&this.wrong(`an array of ${i} values`,e),this.kinds.map((s,o)=>s.check(e[o],vt(n)))}toWire(e){return this.kinds.map(
(n,i)=>n.toWire(e[i]))}fromWire(e,n){return this.kinds.map((i,s)=>i.fromWire(e[s],n))}},zt=class extends x{constructor(e){super(e.label);this.kind=e}kind;zero(){
return null}check(e,n){return e===null?null:this.kind.check(e,n)}toWire(e){return e===null?null:this.kind.toWire(e)}fromWire(e,n){return e===null?null:this.kind.
fromWire(e,n)}},ht=class extends x{constructor(e,n,i=!1){super(e);this.name=e;this.fields=n;this.recursive=i}name;fields;recursive;#t(e){return Object.fromEntries(
this.fields.map((n,i)=>[n.name,e(n,i)]))}zero(){return this.#t(e=>e.default())}check(e,n){(typeof e!="object"||!e||Symbol.iterator in e)&&this.wrong("an object",
e);let[i,s]=vt(n);if(this.recursive&&i>Math.min(s,lt))throw new N(`${this.label} is nested too deeply, over the limit nesting=${Math.min(s,lt)}`);let o=this.fields.
map(l=>l.name),a=Object.keys(e).find(l=>l!=="$type"&&!o.includes(l));if(a)throw new v(`${this.label} has no field ${a}; it has ${o.join(", ")}`);return this.#t(
l=>{let h=Object.hasOwn(e,l.name)?e[l.name]:void 0;return h===void 0&&!this.recursive?l.default():l.kind.check(h===void 0?l.default():h,[i,s])})}toWire(e){return this.
fields.map(({name:n,kind:i})=>i.toWire(e[n]))}fromWire(e,n){return this.#t(({kind:i},s)=>i.fromWire(e[s],n))}},Ht=class extends x{constructor(e,n,i=0){super(e);
this.choices=n;this.zeroPosition=i}choices;zeroPosition;#t(e){let n=this.choices.map(({name:s})=>s),i=n.indexOf(e?.$type??"");return i<0?this.wrong(`an object w\
hose $type is one of ${n.join(", ")}`,e):i}zero(){return this.check({$type:this.choices[this.zeroPosition].name})}check(e,n){let i=this.choices[this.#t(e)];return{
$type:i.name,...i.check(e,n)}}toWire(e){let n=this.#t(e);return[n,this.choices[n].toWire(e)]}fromWire(e,n){let[i,s]=e;return{$type:this.choices[i].name,...this.
choices[i].fromWire(s,n)}}};function P(r,t,e){return Math.min(Math.max(r,t),e)}function z(r){return[...r].sort((t,e)=>t-e)}function _(r,t,e){r.push(t)>e&&r.shift()}function C(r,t){return r.
reduce((e,n,i)=>e+n*t[i],0)}function ct(r){let t=Math.sqrt(C(r,r))||1;return r.map(e=>e/t)}var gi=2**52,ki=["x","y","z","w"],F=class extends x{size=1;toWords(t){return[this.toWire(t)]}fromWords(t,e){return this.fromWire(t[e],at)}},Gt=class extends F{zero(){
return!1}check(t){return typeof t=="boolean"||t===0||t===1?!!t:this.wrong("a boolean",t)}toWords(t){return[Number(t)]}};function Sn(r,t,e,n,i){if(e>=n&&e<=i)return e;
let[s,o]=e>i?["above its max",t.max]:["below its min",t.min];if(o===void 0)throw new v(`${r} is ${e}, too far from zero to be sent`);if(!t.clamp)throw new v(`${r}\
 is ${e}, ${s} of ${o}`);return o}var Yt=class extends F{constructor(e,n){super(e);this.type=n;this.#t=[n.min,n.max].every(i=>Number.isSafeInteger(i??0))?Number:
BigInt}type;#t;zero(){let{min:e=0,max:n=0}=this.type;return e>0?this.#t(e):this.#t(n>=0?0n:n)}check(e){typeof e!="bigint"&&!Number.isInteger(e)&&this.wrong("a w\
hole number",e);let{min:n=-(2n**63n),max:i=2n**63n-1n}=this.type;return this.#t(Sn(this.label,this.type,e,n,i))}toWire(e){return K(BigInt(e))}},B=class extends F{constructor(e,n){
super(e);this.type=n;let i=n.step?1/n.step:0;this.scale=Math.abs(i-Math.round(i))<=1e-12*i?Math.round(i):i;let s=n.step?gi*n.step:Number.MAX_VALUE;this.low=Number(
n.min??-s),this.high=Number(n.max??s),this.#t=Math.floor(this.low*this.scale+1e-9)+0,this.#e=Math.ceil(this.high*this.scale-1e-9)+0,this.isRotation=n.type==="qu\
at"}type;scale;low;high;isRotation;#t;#e;zero(){return this.join(this.isRotation?[0,0,0,1]:Array(this.size).fill(P(0,this.low,this.high)))}check(e){let n=this.split(
e).map(s=>(Number.isFinite(s)||this.wrong(this.size>1?"made of finite numbers":"a finite number",s),Number(Sn(this.label,this.type,s,this.low,this.high))));if(!this.
isRotation)return this.join(n);let i=C(n,n);if(!i)throw new v(`${this.label} is all zeros, which is no rotation`);return this.join(Math.abs(i-1)<1e-9?n:ct(n))}#n(e){
return this.scale?e>=this.high?this.#e:e<=this.low?this.#t:Math.floor(e*this.scale+.5):e}#i(e){if(!this.scale)return[...e];let n=e.map(i=>i>=this.#e?this.high:i<=
this.#t?this.low:i/this.scale);return this.isRotation?ct(n):n}toWire(e){let n=this.split(e).map(i=>this.#n(i));return this.size>1?n:n[0]}fromWire(e){return this.
join(this.#i((this.size>1?e:[e]).map(Number)))}toWords(e){return this.split(e).map(n=>this.scale?this.#n(n):wn(n))}components(e,n){return this.#i(e.slice(n,n+this.
size).map(this.scale?Number:Ut))}fromWords(e,n){return this.join(this.components(e,n))}},Vt=class extends B{split(t){return[t]}join(t){return t[0]}},dt=class extends B{constructor(e,n,i){
super(e,n);this.size=i}size;split(e){if(Array.isArray(e)&&e.length===this.size)return e;let n=ki.slice(0,this.size);return(typeof e!="object"||!e||Array.isArray(
e))&&this.wrong(`{${n}}`,e),n.map(i=>e[i])}join([e,n,i,s]){return this.size===2?{x:e,y:n}:this.size===3?{x:e,y:n,z:i}:{x:e,y:n,z:i,w:s}}},Xt=class extends F{constructor(e,n){
super(e);this.type=n;this.#t=new Map(Object.entries(n.members))}type;#t;zero(){return this.type.flags?[]:[...this.#t.keys()][0]}check(e){return this.fromWire(this.
toWire(e))}#e(e){return this.#t.get(e)??this.wrong(`one of ${[...this.#t.keys()].join(", ")}`,e)}toWire(e){return this.type.flags?(Array.isArray(e)||this.wrong(
`an array of ${this.type.name} names`,e),K(e.reduce((n,i)=>n|BigInt(this.#e(i)),0n))):this.#e(e)}fromWire(e){let n=[...this.#t];return this.type.flags?n.filter(
([,i])=>BigInt(i)&BigInt(e)).map(([i])=>i):n.find(([,i])=>i===e)?.[0]??this.wrong(`a member of ${this.type.name}`,e)}};function qt(r,t,e=[]){let n=i=>qt(r,i,e);switch(t.type){case"bool":return new Gt(r);case"int":return new Yt(r,t);case"float":return new Vt(r,t);case"vec2":return new dt(
r,t,2);case"vec3":return new dt(r,t,3);case"quat":return new dt(r,t,4);case"enum":return new Xt(r,t);case"literal":return new $t(r,t.values);case"str":return new Bt(
r,t);case"bytes":return new Et(r,t);case"reference":return new Q(r,t.target);case"list":case"tuple":return new Y(r,n(t.item),t.max_length);case"set":case"frozen\
set":return new jt(r,n(t.item),t.max_length);case"dict":return new Kt(r,n(t.key),n(t.value),t.max_length);case"fixed":return new St(r,t.items.map(n));case"optio\
nal":return new zt(n(t.item));case"struct":return At(t.name,t.fields,t.linked);case"link":return e[t.to];case"choice":return new Ht(r,t.items.map(n),t.zero);default:
throw new p(`declares ${r} as ${t.type}, which this client does not know; update it`)}}function At(r,t,e){let n=[{name:r,fields:t},...e??[]].map(s=>({...s,made:[]})),
i=n.map(s=>new ht(s.name,s.made,!!e));for(let s of n)s.made.push(...Object.entries(s.fields).map(o=>Ge(s.name,...o,i)));return i[0]}function Ge(r,t,e,n=[]){let i=qt(
`${r}.${t}`,e,n),s=e.default===void 0?void 0:A(Dt(e.default));return{name:t,kind:i,press:e.press??!1,default:()=>s===void 0?i.zero():i.fromWire(s,at)}}function Ye({
type:r,item:t,key:e,value:n,items:i=[],fields:s={},linked:o=[]}){let a=[t,e,n,...i,...Object.values(s),...o];return r==="reference"||a.some(l=>l&&Ye(l))}var T={PREDICTORS:0,INPUT:1,SEED:2,SIZE:3},An=-1,S={OWNER:1,EVERYONE:2,NOBODY:3},Ve=class{constructor(t,e,n){this.name=t;this.number=n;this.lineage=[t,...e.bases],
this.controls=e.controls&&At(e.controls.name,e.controls.fields,e.controls.linked),this.#e([0,0]);let i=0;for(let[s,o]of Object.entries(e.fields)){let a=Ge(t,s,o),
{kind:l}=a,h=l instanceof F?this.#e(l.toWords(a.default())):this.#t(i++,0),{smooth:c=!1,predicted:d=!1}=o,u=Ye(o);s.startsWith("_")||this.fields.push({...a,...h,
smooth:c,predicted:d,refers:u,shadow:-1}),s==="_controls"&&(this.forwarded=h.first)}if(this.smooth=this.fields.filter(s=>s.smooth),this.predicted=this.fields.filter(
s=>s.predicted),this.controls||this.predicted.length){this.exact=this.defaults.length;let s=T.SIZE;for(let o of this.predicted)o.kind instanceof B&&o.kind.scale&&
(o.shadow=this.exact+s,s+=o.size);this.#e(Array(s).fill(0))}this.calls=Object.entries(e.calls).map(([s,o],a)=>({name:s,number:a,route:o.route,reliable:o.reliable,
toServer:o.route==="server"||o.route==="request",parameters:At(`${t}.${s}`,o.arguments),required:[...Object.values(o.arguments),{default:""}].findIndex(l=>"defa\
ult"in l),result:o.result?qt(`the result of ${t}.${s}`,o.result):null}))}name;number;lineage;parts=[];fields=[];smooth;predicted;forwarded=-1;defaults=[];exact=-1;controls;calls;#t(t,e){
let n={number:this.parts.length,first:t,size:e};return this.parts.push(n),n}#e(t){return this.#t(this.defaults.push(...t)-t.length,t.length)}},Qt=class{constructor(t,e){
this.game=t;let{actors:n,messages:i,history:s}=e.services.replication;this.layouts=Object.entries(n).map((o,a)=>new Ve(...o,a)),this.messages=Object.entries(i).
map(([o,a])=>At(o,a.fields,a.linked)),this.depth=s,this.classBits=32-Math.clz32(Math.max(this.layouts.length-1,0));for(let{controls:o}of this.layouts)o&&!this.inputs.
some(({name:a})=>a===o.name)&&this.inputs.push(o)}game;layouts;messages;inputs=[];depth;classBits;under(t){let e=this.layouts.filter(({lineage:n})=>n.includes(t));
return e.length?e:J(this.game,"actor class",t,this.layouts)}message(t){return this.messages.find(e=>e.name===t)??J(this.game,"message",t,this.messages)}};function J(r,t,e,n){
let i=n.map(s=>s.name).join(", ")||"none";throw new m(`${r} has no ${t} ${e}; it has ${i}`)}function I({words:r}){let t=Number(r[0]),e=t%2**20;return{possessed:(e&1)===1,interval:(e>>1&2047)+1,teleports:e>>12,ownerId:(t-e)/2**20}}var ut=class{constructor(t){
this.depth=t}depth;versions=[];get newest(){return this.versions[this.versions.length-1]}find(t){let e=this.versions.length-1;for(;e>=0&&this.versions[e].tick>t;)
e--;return e}madeAt(t){let e=this.versions[this.find(t)];return e?.tick===t?e:void 0}confirm(t,e){let n=this.madeAt(t);return n&&(n.heldUntil=Math.max(n.heldUntil,
e)),n!==void 0}store(t){let e=this.find(t.tick);e<0&&this.versions.length||(this.versions.splice(e+1,0,t),this.versions.length>this.depth&&this.versions.shift())}};
function Xe(r,t,e,n){let i=r.flag(),s=i&&!r.flag(),o=t-r.count()+1;if(s)return n?.confirm(o,t)??!0;let a=i?1/0:o-r.count(),l=i?n?.newest:n?.madeAt(a),h=i?null:e.
parts.map(()=>r.flag()),c=n!==void 0&&(i||l!==void 0),d={tick:o,heldUntil:t,words:[],objects:[],hidden:[]};return e.parts.forEach(({first:u,size:f},y)=>{let R=h?
h[y]:r.flag(),D=(R?!i:!i||r.flag())?l:void 0;d.hidden[y]=!R&&(D?.hidden[y]??!0);for(let yt=u;yt<u+f;yt++)d.words[yt]=R?r.word(D?.words[yt]??0):(D?.words??e.defaults)[yt];
if(f)return;let It=R?r.bytes():null;d.objects[u]=It&&c?vi(e,u,D?.objects[u],It):D?.objects[u]}),!n||n.confirm(o,t)?!0:(c&&n.store(d),c)}function vi(r,t,e,n){return r.
fields.find(({first:s,size:o})=>!o&&s===t)?.kind instanceof Y?Ei(e??[],A(n)):A(n)}function Ei(r,t){return t.flatMap(([e,n=0])=>{if(Array.isArray(e))return e;if(!(e>=
0&&n>=0&&e+n<=r.length))throw new p("sent a malformed edit");return r.slice(e,e+n)})}var Tt=(r,t)=>`change ${r}.${t}`,Jt=class{constructor(t,e){this.population=t;this.handlers=e}population;handlers;mine=new Set;#t=new Map;#e=new Set;#n=[];#i=[];flush(){
let{touched:t}=this.population,e=new Set([...this.#e,...t]);t.clear(),this.publish([...e]),this.#s(this.#n,!0)}flushHeld(){this.#s(this.#i,!1)}#s(t,e){for(let[n,
i,s]of t.splice(0)){if(!n.alive)continue;let o={[i.name]:n.confirmed[i.name]},a=e&&!(i.predicted&&this.population.hooks?.isShownAhead(n));for(let l of n.layout.
lineage){let[h,c]=[Tt(l,i.name),[n.actor,s]];a&&this.population.hooks?.whenDrawn(n,n.history.newest.tick,h,c,o),this.handlers.emit(h,...c)}}}publish(t){let e=t.
map(({link:n})=>n);for(let n of t)this.#r(n);for(let[n,i]of t.entries())this.population.hooks?.updated(i,e[n])}#r(t){let{shown:e,confirmed:n,history:i,layout:s}=t,
o=i.newest,a=this.#e.delete(t);if(o===e&&!a)return;t.shown=o,t.link=I(o),t.parentId=Number(o.words[1]),t.isMine?this.mine.add(t):this.mine.delete(t);let l=!e||a||
o.objects.some((c,d)=>c!==e.objects[d]);l&&this.#a(t);let h=this.#o(t);for(let c of s.fields){let d=n[c.name],u=!e||Si(c,e,o);if(!(u||c.shadow>=0||l&&!c.size&&c.
refers))continue;let f=Ai(c,o,s.exact,h);if(e&&!c.size&&w(d,f))continue;n[c.name]=f;let y=t.held&&c.predicted;y?t.relinked||=c.refers:t.values[c.name]=f,e&&(u||
!c.size)&&(y?this.#i:this.#n).push([t,c,d])}}#o(t){return(e,n)=>{let i=n?-e:e;return t.targets.add(i),this.#t.set(i,(this.#t.get(i)??new Set).add(t)),this.population.
find(e,n)}}#a(t){for(let e of t.targets){let n=this.#t.get(e);n?.delete(t)&&!n.size&&this.#t.delete(e)}t.targets.clear()}cameOrWent(t,e){for(let n of this.#t.get(
e?-t:t)??[])this.#e.add(n)}forget(t){this.#a(t),this.mine.delete(t),this.#e.delete(t),this.cameOrWent(t.id,!1)}};function Si({first:r,size:t},e,n){if(!t)return e.
objects[r]!==n.objects[r];for(let i=r;i<r+t;i++)if(e.words[i]!==n.words[i])return!0;return!1}function Ai(r,{words:t,objects:e},n,i){let{kind:s,first:o,size:a,shadow:l}=r;
return a?l<0||!t[n+T.PREDICTORS]?s.fromWords(t,o):s.join(t.slice(l,l+a).map(Ut)):e[o]===void 0?r.default():s.fromWire(e[o],i)}var Zt=class extends q{constructor(e,n){super();this.id=e;this.name=n}id;name;alive=!0;connected=!0;$is(e){return e==="Player"}},mt=class{constructor(t,e,n,i){this.
id=t;this.layout=e;this.spawnedAt=n;this.around=i;this.actor=new te(this)}id;layout;spawnedAt;around;actor;history=new ut(0);values={};confirmed={};shown=null;link=I(
{words:[0]});parentId=0;targets=new Set;held=!1;seed=0;relinked=!1;alive=!0;smoothed=null;get isMine(){return this.link.ownerId===this.around.playerId()}get isPawn(){
return this.link.possessed&&this.layout.controls!==null}get isDriven(){return this.isPawn&&this.isMine}exact(t){return this.layout.exact<0?0:Number(this.shown?.
words[this.layout.exact+t]??0)}get isConcluded(){return this.exact(T.INPUT)===An}get isMeantToBePredicted(){let t=this.exact(T.PREDICTORS);return t===S.EVERYONE||
t===S.OWNER&&this.isMine}},M=Symbol("entity"),Ti=[null,"owner","everyone","nobody"],Tn=new WeakMap;function xn(r){if(!(r instanceof te))throw new m(`expected an\
 actor, not ${r}`);return r[M]}function xi(r){let t=n=>({enumerable:!0,get(){return this[M].around.read(this[M],n)},set(i){this[M].around.write(this[M],n,i)}}),
e=Tn.get(r)??{id:{enumerable:!0,get(){return this[M].id}},...Object.fromEntries(r.fields.map(n=>[n.name,t(n)]))};return Tn.set(r,e),e}var te=class extends q{$type;constructor(t){
super(),this.$type=t.layout.name,Object.defineProperty(this,M,{value:t}),Object.defineProperties(this,xi(t.layout));for(let e of t.layout.calls.filter(({toServer:n})=>n))
Object.defineProperty(this,e.name,{value:(...n)=>t.around.call(t,e,n)})}$is(t){return t==="Actor"||this[M].layout.lineage.includes(t)}get alive(){return this[M].
alive}get owner(){return this[M].around.find(this[M].link.ownerId,!0)}get role(){let{alive:t,id:e,isDriven:n,isMine:i,held:s}=this[M];return t&&(e<0||n||i&&s)?"\
autonomous":"simulated"}get net(){let t=this[M],{around:e,confirmed:n,parentId:i}=t,s=Ti[t.exact(T.PREDICTORS)],o=()=>e.teleport(t);return{parent:e.find(i,!1),confirmed:n,
predictedBy:s,teleport:o}}get smoothed(){let t=this[M],{smooth:e}=t.layout,n=i=>({enumerable:!0,get:()=>t.around.smoothed(t,i)??t.actor[i.name]});return t.smoothed??=
Object.create(t.actor,Object.fromEntries(e.map(i=>[i.name,n(i)]))),t.smoothed}};var g={SPAWN:0,DESPAWN:1,UPDATE:2,CALL:3,MESSAGE:4,REPLY:5,PLAYERS_CAME:6,PLAYERS_LEFT:7,JOINED:8,PLAYERS_STATUS:9,BEAT:10,AT:11,VANISH:12},Mn={ANSWERED:0,REFUSED:1},
On=5,ee=class{constructor(t,e){this.catalog=t;this.session=e}catalog;session;sent=!1;#t=new Map;#e=0;#n=null;#i=1/0;#s=0;message(t,e,n){let i=this.catalog.message(
t),s=i.toWire(i.check(e,[0,this.session.limits.nesting]));this.#r(g.MESSAGE,[0,this.catalog.messages.indexOf(i),s],n)}call(t,e,n){let{parameters:i}=e;if(n.length>
i.fields.length)throw new v(`${i.name} takes ${i.fields.length} arguments, not ${n.length}`);let s=i.fields.find((h,c)=>c<e.required&&n[c]===void 0);if(s)throw new v(
`${i.name} needs the argument ${s.name}`);let o=Object.fromEntries(n.map((h,c)=>[i.fields[c].name,h])),a=e.route==="request"?++this.#e:0,l=i.toWire(i.check(o,[-1,
this.session.limits.nesting]));return this.#r(g.CALL,[0,t,e.number,l,a],e.reliable),a?new Promise((h,c)=>this.#t.set(a,{call:e,resolve:h,reject:c})):void 0}#r(t,e,n){
let{session:i}=this;if(i.reason)throw new m(`the client is not connected: ${i.reason.text}`);if(i.wish.spectate)throw new m("a spectator sends no calls or messa\
ges");if(this.#n)throw new m(`this actor is gone, since ${this.#n}; get it from the world again`);let s=i.limits.calls_per_s;if(this.#i=Math.min(this.#i+(i.now-
this.#s)*s,s*On),this.#s=i.now,this.#i<1)throw new N(`${s*On} calls in a burst is over the limit calls_per_s=${s}`);!n&&!i.connected||(i.channel(n?"stream":"eve\
nts").send(b(e,new E().byte(t))),this.#i--,this.sent=!0)}settle(t,e,n,i){let s=this.#t.get(t);e===Mn.ANSWERED?s?.resolve(s.call.result?.fromWire(n,i)):s?.reject(
new(e===Mn.REFUSED?G:bt)(String(n))),this.#t.delete(t)}end(t){this.#n=t;for(let{reject:e}of this.#t.values())e(new bt(t));this.#t.clear()}};var Mi=256,Oi=60,Rn=3;function ne(r,t,e){if(r[0]!==g.AT)return[e,r];if(r.length<=Rn)throw new p("sent a malformed tick");let n=(r[1]|r[2]<<8|r[3]<<16)-t<<8>>8;return[
t+n,r.subarray(1+Rn)]}var qe=(r,t)=>`call ${r}.${t}`,Qe=r=>`message ${r}`,ie=class{constructor(t,e,n){this.population=t;this.post=e;this.handlers=n;this.publisher=
new Jt(t,n)}population;post;handlers;publisher;player=null;beat={paused:!1,worldTick:0,networkTick:0};messageTick=0;completeTick=0;#t=0;#e=[];#n=0;#i=0;#s=[];worldTickAt(t){
let{paused:e,worldTick:n,networkTick:i}=this.beat;return e?n:n+t-i}get isStreamBehind(){return this.#i>this.#n}receiveStream(t){this.#e.push(t)}receiveEvent(t,e){
let n=new U(t),i=n.varint();this.#i=Math.max(this.#i,i),this.#s.push({position:i,cameAt:e,data:n.take(n.left)})}apply(t){for(let n of this.#e.splice(0)){for(;this.#s[0]?.
position<=this.#n;)this.#r(this.#s.splice(0,1)[0].data,t);this.#n++;let[i,s]=ne(n,t,this.#t);this.messageTick=this.#t=i,s.length&&this.#o(s)}this.publisher.flush();
let e=this.#s.length>Mi;this.#s=this.#s.filter(({position:n,cameAt:i,data:s})=>!this.#r(s,t,n>this.#n,t-i<Oi&&!e))}#r(t,e,n=!1,i=!1){let[s,o]=ne(t,e,0);if(this.
messageTick=s,s&&!o.length)return n||(this.completeTick=Math.max(this.completeTick,s)),!(n&&i);if(o[0]!==g.UPDATE&&o[0]!==g.DESPAWN)return this.#o(o,n&&i);if(n&&
o[0]===g.UPDATE)this.population.readUpdate(o.subarray(1)),this.publisher.flush();else if(n)for(let a of this.population.readDespawns(o.subarray(1)).values())a&&
this.population.hooks?.expectEnd(a,s);return!0}clear(){this.player=null,this.#l(this.population.remove(),!1);for(let t of[...this.population.players.keys()])this.#d(
t)}#o(t,e=!1){let[n,i]=[t[0],t.subarray(1)];if(n===g.SPAWN)return this.#a(i),!0;if(n===g.UPDATE){if(this.population.readUpdate(i))return!0;throw new p("sent a l\
arge update against a state that the client does not hold")}return n!==g.PLAYERS_CAME&&this.publisher.flush(),n===g.DESPAWN||n===g.VANISH?(this.#l(this.population.
remove(this.population.readDespawns(i).keys()),n===g.DESPAWN),!0):this.#u(n,A(i),e)}#a(t){let e=this.population.readSpawns(t),n=e.filter(({held:i})=>!i);for(let i of e)
this.publisher.cameOrWent(i.id,!1);this.publisher.publish(e);for(let i of n)this.population.hooks?.arrive(i)}#l(t,e){let n=t.map(({alive:i})=>i);for(let i of t)
i.alive=!1,this.publisher.forget(i);for(let[i,s]of t.entries())this.population.hooks?.depart(s,this.messageTick,n[i],e)}#c(t,e,n){this.population.hooks?.whenDrawn(
t,this.messageTick,e,n),this.handlers.emit(e,...n)}#u(t,e,n){let{population:i,handlers:s}=this,o=!1,a=(l,h)=>{let c=i.find(l,h);return o||=!c,c};switch(t){case g.
MESSAGE:{let l=i.catalog.messages[e[0]],h=l.fromWire(e[1],a);if(n&&o)return!1;this.#c(null,Qe(l.name),[h]);break}case g.CALL:{let l=i.entities.get(e[0]);if(!l)return!n;
let h=l.layout.calls[e[1]],c=Object.values(h.parameters.fromWire(e[2],a));if(n&&o)return!1;for(let d of l.layout.lineage)this.#c(l,qe(d,h.name),[l.actor,...c]);
break}case g.REPLY:this.post.settle(e[0],e[1],e[2],a);break;case g.PLAYERS_CAME:for(let[l,h]of e)this.#h(l,h);break;case g.PLAYERS_STATUS:for(let[l,h,c]of e)Object.
assign(i.players.get(l)??{},{name:h,connected:c});break;case g.PLAYERS_LEFT:for(let l of e)this.#d(l);break;case g.BEAT:this.beat={paused:e[0],worldTick:e[1],networkTick:e[2]};
break;case g.JOINED:this.player=i.players.get(e[1])??null,this.player&&s.emit("joined",this.player);break;default:throw new p(`sent a message of the unknown kin\
d ${t}`)}return!0}#h(t,e){if(this.population.players.has(t))return;let n=new Zt(t,e);this.population.players.set(t,n),this.publisher.cameOrWent(t,!0),this.handlers.
emit("playerJoined",n)}#d(t){let e=this.population.players.get(t);e&&(e.alive=e.connected=!1,this.population.players.delete(t),this.publisher.cameOrWent(t,!0),this.
handlers.emit("playerLeft",e))}};var pt=class{constructor(t,e,n){this.number=t;this.name=e;this.mailroom=n}number;name;mailroom;get flushed(){return!0}unexpected(t){throw new p(`sent a frame of\
 type ${t} on the channel ${this.name}`)}};function O(r,t,e,n=N){if(r>t[e])throw new n(`${r} bytes is over the limit ${e}=${t[e]}`)}var ft="bulk",se="bulk.chunks",$={HELLO:0,OFFER:1,NO_SOCKET:2,PROGRESS:3,DONE:4,CANCEL:5},Z={SNAPSHOT:1,BLOCK:2,UPLOAD:3};async function Pn(r){let t=new Blob([r]).
stream().pipeThrough(new CompressionStream("deflate"));return new Uint8Array(await new Response(t).arrayBuffer())}async function _n(r,t){let e=new Blob([r]).stream().
pipeThrough(new DecompressionStream("deflate")).getReader(),n=0;for(let i=await e.read();!i.done;i=await e.read())t.set(i.value,n),n+=i.value.length;if(n<t.length)
throw new RangeError("too few bytes")}var Ri=.25,Pi=30,_i=4096,re=class{constructor(t,e){this.session=t;this.chunkBytes=e}session;chunkBytes;#t=new Map;#e=new Set;#n=new Map;#i=Promise.resolve();#s=!1;add([
t,e,n]){let i=this.#t.get(t[1])??this.#r(t);if(!i||i.bitmap[e>>3]&1<<(e&7))return;let s=i.data.subarray(e*this.chunkBytes,(e+1)*this.chunkBytes);if(!(e>=0&&s.length))
throw new p("sent a chunk beyond the end of its payload");i.bitmap[e>>3]|=1<<(e&7),i.missing--,i.inflating++,i.progressAt=this.session.now,this.#i=this.#i.then(
async()=>{try{await _n(n,s),i.inflating--}catch{this.#s=!0}})}#r(t){let[e,n,i,,s]=t;if(e!==Z.SNAPSHOT&&e!==Z.BLOCK)throw new p(`sent a payload of the kind ${e}`);
if(O(s,this.session.limits,"reliable_to_client_bytes",p),this.#e.has(n))return;if(e===Z.SNAPSHOT){let c=this.#n.get(i)??n;if(n<c)return;this.#t.delete(c),this.#n.
set(i,n)}let[o,a]=[Math.ceil(s/this.chunkBytes),this.session.now],[l,h]=[new Uint8Array(s),new Uint8Array(Math.ceil(o/8))];return this.#t.set(n,{label:t,data:l,
bitmap:h,missing:o,inflating:0,progressAt:a,reportedAt:a}),this.#t.get(n)}update(){if(this.#s)throw new p("sent a chunk that does not inflate to its declared si\
ze");let t=this.session.now;for(let[e,n]of this.#t)n.missing?t-n.progressAt>=Pi?(this.#t.delete(e),this.#a($.PROGRESS,e,new Uint8Array)):n.progressAt>n.reportedAt&&
t-n.reportedAt>=Ri&&(n.reportedAt=t,this.#a($.PROGRESS,e,n.bitmap)):n.inflating||this.#o(n)}forget(t){this.#t.delete(t),this.#e.add(t),this.#e.size>_i&&this.#e.
delete(this.#e.values().next().value)}#o({label:[t,e,n],data:i}){this.forget(e),this.#a($.DONE,e,e),this.session.handlers.emit(t===Z.SNAPSHOT?"snapshot":"block",
{id:e,topic:n,data:i})}#a(...t){this.session.channel(ft).send(b(t))}};var In=32,Ln=1024,Ii=128*1024,Li=5,oe=class{constructor(t,e){this.session=t;this.chunkBytes=e}session;chunkBytes;#t=new Map;#e=0;#n=0;add(t,e){if(!(t instanceof
Uint8Array)||!t.length)throw new m("an upload is a Uint8Array, and not empty");if(typeof e!="string"||e.length>In)throw new m(`a topic is a string of at most ${In}\
 characters`);if(O(t.length,this.session.limits,"reliable_to_server_bytes"),this.#t.size>=Ln)throw new N(`${Ln} uploads are waiting, which is the limit`);let n=[
Z.UPLOAD,++this.#e,e,0,t.length];return new Promise((i,s)=>{let o={chunks:[],cursor:0,resolve:i,reject:s};this.#t.set(n[1],o),this.#i(n,new Uint8Array(t)).then(
a=>Object.assign(o,{chunks:a}),a=>this.#t.delete(n[1])&&s(a))})}async#i(t,e){let n=[];for(let i=0;i<e.length;i+=this.chunkBytes){let s=b([t,n.length,await Pn(e.
subarray(i,i+this.chunkBytes))]);O(s.length,this.session.limits,"reliable_to_server_bytes"),n.push(s)}return n}update(){let[t]=this.#t.values(),e=this.session.channel(
se);if(!(!t||!e.flushed)){t.cursor===t.chunks.length&&this.session.now-this.#n>=Li&&(t.cursor=0);for(let n=0;n<Ii&&t.cursor<t.chunks.length;t.cursor++)e.send(t.
chunks[t.cursor]),n+=t.chunks[t.cursor].length,this.#n=this.session.now}}onDone(t,e){e===null?this.#t.get(t)?.reject(new G("the server refused the upload")):this.#t.
get(t)?.resolve(e),this.#t.delete(t)}failAll(t){for(let e of this.#t.values())e.reject(new W(t));this.#t.clear()}};var ae=class{outbox;#t;constructor(t,e){this.#t=new re(t,e),this.outbox=new oe(t,e),t.routes.set(se,n=>{n.length&&this.#t.add(A(n))}),t.routes.set(ft,n=>{let[i,
s,o]=A(n);i===$.DONE&&this.outbox.onDone(s,o),i===$.CANCEL&&this.#t.forget(s),i===$.OFFER&&(t.channel(ft).send(b([$.HELLO,!1])),t.channel(ft).send(b([$.NO_SOCKET])))})}update(){
this.#t.update(),this.outbox.update()}};var xt=64,Di=1,Dn=4,Wi=1,Ni=512,le=class{constructor(t){this.tickS=t}tickS;#t=[];#e=0;#n=0;#i=0;at(t){let e=this.#t.length-1;for(;e>=0&&this.#t[e][0]>t;)e--;return(this.#t[e]?.[1]??
0)/xt}note(t,e){let n=Math.max(Math.round(e*xt),0);this.#e=t,!(Math.abs(n-(this.#t.at(-1)?.[1]??1/0))<=Di)&&(_(this.#t,[t,n],Ni),this.#i=Dn)}poll(t){t||(this.#i=
Dn);let e=this.#i||(this.#e-this.#n)*this.tickS>=Wi;if(!(!t||!e||this.#e===this.#n))return this.#n=this.#e,this.#i=Math.max(this.#i-1,0),this.#t.at(-1)}};var Ci=32;function Wn({fields:r},t){return Object.fromEntries(r.map(e=>[e.name,e.press?e.default():t[e.name]]))}var he=class{constructor(t,e,n){this.inputs=t;this.
depth=e;this.directory=n}inputs;depth;directory;activeTick=0;confirmedTick=0;#t=null;#e={};#n=null;#i=[];#s=new Map;#r=0;get held(){return this.#t&&Object.freeze(
{...this.#t.controls})}set(t,e,n,i=lt){let s=({fields:h})=>Object.keys(t??{}).every(c=>h.some(d=>d.name===c)),o=e&&s(e)?e:this.inputs.find(s)??e??this.inputs[0];
if(t&&!o)throw new m("this game takes no controls, since no actor has a simulate method");let a=t&&o.check(t,[0,i]);(!a||o.name!==this.#t?.kind.name)&&(this.#e=
{}),this.#t=a&&{kind:o,controls:a};let l=!1;for(let h of a?o.fields.filter(({press:c})=>c):[])!a||w(a[h.name],h.default())||(this.#e[h.name]=a[h.name],a[h.name]=
h.default(),l=!0);(l||!Object.keys(this.#e).length||this.#n?.viewed===n)&&(this.#n={held:this.#t,viewed:n})}sample(t,e,n){let{held:i,viewed:s}=this.#n??{held:this.#t,
viewed:n},o=this.#e;if(this.#e={},this.#n=null,!e)return;let a=i?.kind.name===e.name?i.controls:null,l=e.toWire(a?{...a,...o}:e.zero()),h=e.fromWire(l,this.directory),
c=Math.max(Math.round((t-s)*xt),0);this.#i.unshift({tick:t,kind:e,controls:h,wire:l,lag:c,pressed:!!a&&Object.keys(o).length>0}),this.#i.splice(this.depth),w(l,
e.toWire(e.zero()))||(this.activeTick=t)}defer(t,e,n){let s=[...this.#i.filter(({tick:l})=>t<=l&&l<Math.min(e,t+n)).map(l=>[l.tick,l]),...this.#s],o=new Map;this.#s=
new Map;let a=0;for(let[l,h]of s.filter(([c])=>c>=t).sort(([c],[d])=>c-d)){for(a=Math.max(l-t+e,a+1);this.#o(a);)a++;o.set(l,a),this.#s.set(a,h)}return o}#o(t){
return this.#i.find(e=>e.tick===t)??this.#s.get(t)}repeat(){this.#i.length&&(this.#r=Math.min(this.#r,this.#i[0].tick-1))}at(t,e){let n=this.#o(t);return n?.kind.
name===e.name?n.controls:e.fromWire(e.toWire(e.zero()),at)}lagAt(t){let e=this.#o(t);return e?e.lag/xt:null}cut(){this.#i.length=0,this.#s.clear(),this.#n=null,
this.#e={}}encode(t,e,n){let i=this.#i[0];if(!i||i.tick===this.#r)return null;let s=this.#r-t;if(this.#r=i.tick,n&&this.confirmedTick>this.activeTick)return null;
let o=[],a;for(let{tick:l,kind:h,wire:c,lag:d,pressed:u}of this.#i){let f=l>s;if(h.name!==i.kind.name||o.length===3*Ci||!f&&l<=Math.max(this.confirmedTick,i.tick-
e))break;!f&&!u||(o.push(i.tick-l,d,w(c,a)?null:c),a=c)}return b([0,this.inputs.findIndex(({name:l})=>l===i.kind.name),i.tick,o])}};var ce=class{constructor(t,e){this.picture=t;this.tickS=e}picture;tickS;#t=new Map;#e=0;#n;onMap(t,e){this.#t.clear(),this.#e=e,this.#n=void 0;for(let n of t){let{
smooth:i,fields:s}=n.layout,o=i.length||s.some(({name:l})=>l==="position"),a=n.held?i.map(l=>this.picture.value(n,l)):void 0;o&&this.#t.set(n,{teleports:n.link.
teleports,pose:a})}}value(t,e){return this.#t.get(t)?.pose?.[t.layout.smooth.indexOf(e)]}without(t){return this.#t.size?new Set([...t].filter(e=>!this.#t.has(e))):
t}release(t,e){e>this.#e&&(this.#n??=e+2/this.tickS),e>(this.#n??1/0)&&this.#t.clear();for(let[n,i]of this.#t){if(n.link.teleports===i.teleports)continue;i.due??=
n.history.newest.tick+n.link.interval-1;let s=n.layout.smooth.every(({predicted:o})=>n.held&&o);(t>=i.due||s)&&this.#t.delete(n)}}};var de=class{#t=new WeakMap;toTell(t,e,n){let i=this.#t.get(t)??[];if(!n){let o=i.filter(({tick:a})=>a>t.base);return this.#t.set(t,e===t.fields?o:[...o,{tick:t.
last,old:e}]),t.fields}let s={...t.fields};for(let o of Object.keys(s))i.some(a=>w(a.old[o],s[o]))&&(s[o]=e[o]);return s}};var Ui=5,Fi=6,ue=class{constructor(t,e){this.smoothing=t;this.handlers=e}smoothing;handlers;drawn=new Set;cutTick=-1/0;#t=[];#e=new Map;#n=new WeakMap;#i=new Map;#s=new WeakMap;#r=new WeakMap;#o=new de;shownAhead=new Map;arrive(t){
let e=this.#u(t,t.history.newest?.tick??0);this.#h(t,Math.max(e,this.#i.get(t.id)??0),n=>{let i=this.smoothing.viewTick+Fi;i>n&&this.#a(t)?this.#e.set(t,{until:i,
plans:[]}):this.drawn.add(t)}),this.#c("spawned",t)}#a(t){let{history:e,layout:n}=t;return!t.alive||t.held||!n.smooth.length||this.isEnding(t)?!1:e.versions.length===
1&&e.newest.tick===e.newest.heldUntil}isEnding(t){return this.#s.has(t)}depart(t,e,n,i){let{id:s}=t,o=this.#h(t,this.#u(t,e),()=>{this.drawn.delete(t),this.#i.get(
s)===o&&this.#i.delete(s)});this.#i.set(s,o),this.#l(t,o),n&&this.#c("despawned",t,i)}expectEnd(t,e){t.held||this.#l(t,this.#u(t,e))}#l(t,e){this.#s.set(t,Math.
min(e,this.#s.get(t)??e))}leaveAfter(t,e,n=!0){let{viewTick:i,share:s}=this.smoothing;this.#h(t,i+e-s,()=>this.drawn.delete(t)),this.#c("despawned",t,n)}value(t,e){
let n=this.#s.get(t);return!t.alive&&!this.drawn.has(t)&&(t.held||n!==void 0)?void 0:this.smoothing.value(t,e,this.smoothing.viewTick,n)}leaveTimeline(t,e=0){t.
alive&&this.drawn.has(t)&&this.smoothing.leaveTimeline(t,e)}#c(t,e,...n){this.whenDrawn(e,0,t,[e.actor,...n]),this.handlers.emit(t,e.actor,...n)}whenDrawn(t,e,n,i,s={}){
this.handlers.has(wt(n))&&this.#h(t,this.#u(t,e),()=>{let o=t?.values??{},a=Object.fromEntries(Object.keys(s).map(l=>[l,o[l]]));Object.assign(o,s),this.handlers.
emit(wt(n),...i),Object.assign(o,a)})}#u(t,e){let{viewTick:n,tickS:i}=this.smoothing;if(t?.held)return n;let s=Math.min(e,n+Ui/i);if(!t?.layout.smooth.length||!e)
return s;let o=t.link.interval-1;return e<=t.history.newest.tick+o?s+o:s}#h(t,e,n){let i=Math.max(e,this.smoothing.viewTick,(t&&this.#n.get(t))??0);t&&this.#n.set(
t,i);let[s,o]=[0,this.#t.length];for(;s<o;){let a=s+o>>1;this.#t[a].due<=i?s=a+1:o=a}return this.#t.splice(s,0,{due:i,entity:t,act:n}),i}advance(t){let{tracks:e,
viewTick:n,choices:i}=this.smoothing;for(let[s,o]of e)this.tellChanges(s,this.#o.toTell(o,this.#r.get(s)??o.fields,t));for(let[s,o]of this.shownAhead)s.alive&&Math.
max(s.history.newest.tick,n)<o||(this.shownAhead.delete(s),s.alive&&this.tellChanges(s,s.confirmed,o));this.run(i.interpolating?Math.max(n,this.cutTick):1/0)}run(t){
for(;this.#t[0]?.due<=t;)this.#d(this.#t.shift(),t);for(let[e,n]of[...this.#e])if(!(n.until>t&&this.#a(e))){this.#e.delete(e),this.drawn.add(e);for(let i of n.plans)
this.#d(i,t)}}#d(t,e){let n=t.entity&&this.#e.get(t.entity);n?n.plans.push(t):t.act(e)}follow({entity:t,fields:e}){this.shownAhead.delete(t)||this.#r.set(t,e)}tellChanges(t,e,n=0){
let i=this.#r.get(t)??e;this.#r.set(t,e);for(let{name:s,kind:o}of i===e?[]:t.layout.predicted){if(w(i[s],e[s]))continue;let a={[s]:o.check(e[s])};for(let l of t.
layout.lineage)this.whenDrawn(t,n,Tt(l,s),[t.actor,i[s]],a)}}};var me=class{constructor(t,e,n,i,s){this.controller=t;this.spawns=e;this.removals=n;this.stallTicks=i;this.mostTicks=s}controller;spawns;removals;stallTicks;mostTicks;isOn=!1;heardAt=0;lastRun=0;length=0;#t=0;#e=0;follow({
paused:t,worldTick:e,networkTick:n},i){let s=this.isOn,o=n-e-this.#t;return t?this.lastRun=e+this.#t-this.stallTicks:o>0&&(this.#t+=o,this.length=o,this.#e=this.#n(
n-o,n)),this.isOn=t||i<this.#e,this.isOn&&!s&&(this.heardAt=i),this.isOn!==s}#n(t,e){let n=Math.min(Math.max(t-1-this.controller.confirmedTick,0),this.stallTicks),
i=this.controller.defer(t-n,e,this.mostTicks),s=Math.max(0,...i.values()),o=(a,l)=>{let h=t-this.stallTicks<=l&&l<e?l-t+e:l,c=a?.entity.isDriven&&i.get(l)||h;return l<
t+this.mostTicks&&(s=Math.max(s,c)),c};for(let a of this.spawns.waiting)a.born=o(a.spawner,a.born);for(let a of this.spawns.tracks.all.values())a.endedAt=o(null,
a.endedAt);return this.removals.move(o),s}};var pe=class{constructor(t){this.picture=t}picture;ticks=new Map;#t=new WeakMap;#e=new Set;add(t,e,n){this.ticks.set(t,e),this.#t.set(t,n),t.alive=!1}adopt({entity:t,
endedAt:e}){this.add(t,e),this.#e.add(t)}doubt(t,e){for(let[n,i]of this.ticks)this.#t.get(n)!==t||i>e||this.picture.isEnding(n)||t.agrees(e,t.effectsOf(i))||this.#n(
n)}undo(t){for(let[e,n]of this.ticks)n>t&&this.#n(e)}settle(t){for(let[e,n]of this.ticks)this.picture.isEnding(e)||(n<=t||e.history.newest.tick>=n+3)&&this.#n(e);
this.announce()}heed(t){for(let[e,n]of this.ticks)t(this.#t.get(e),n)&&!this.picture.isEnding(e)&&this.#n(e);this.announce()}move(t){for(let[e,n]of this.ticks)this.
ticks.set(e,t(this.#t.get(e),n))}cancel(t){this.ticks.has(t)&&(this.#n(t),this.announce())}forget(t){this.ticks.delete(t),this.#e.delete(t)}#n(t){this.ticks.delete(
t),t.alive=!0}announce(){for(let t of this.#e)this.ticks.has(t)||(this.#e.delete(t),this.picture.arrive(t));for(let t of this.ticks.keys())this.#e.has(t)||(this.#e.
add(t),this.picture.leaveAfter(t,0))}};var Mt=[];for(let r=2;Mt.length<64;r++)Mt.every(t=>r%t)&&Mt.push(r);var Cn=r=>r%1*2**32|0,Nn=Mt.slice(0,8).map(r=>Cn(Math.sqrt(r))),Bi=Mt.map(r=>Cn(Math.cbrt(r))),
j=(r,t)=>r>>>t|r<<32-t;function Un(r){let t=new Uint8Array(64),e=new DataView(t.buffer);t.set(r),t[r.length]=128,e.setUint32(60,8*r.length);let n=new Int32Array(
64),[i,s,o,a,l,h,c,d]=Nn;for(let u=0;u<64;u++){if(u<16)n[u]=e.getInt32(4*u);else{let[R,D]=[n[u-15],n[u-2]],It=(j(R,7)^j(R,18)^R>>>3)+(j(D,17)^j(D,19)^D>>>10);n[u]=
n[u-16]+n[u-7]+It}let f=d+(j(l,6)^j(l,11)^j(l,25))+(l&h^~l&c)+Bi[u]+n[u],y=(j(i,2)^j(i,13)^j(i,22))+(i&s^i&o^s&o);[d,c,h,l,a,o,s,i]=[c,h,l,a+f|0,o,s,i,f+y|0]}for(let[
u,f]of[i,s,o,a,l,h,c,d].entries())e.setInt32(4*u,f+Nn[u]);return new DataView(t.buffer,0,32)}var V={SIMULATE:0,STEP:1},Fn={ROLL:0,OFFSPRING:1};function Bn(r){let t=new DataView(new ArrayBuffer(8*r.length));for(let[e,n]of r.entries())t.setBigInt64(8*e,BigInt(
n),!0);return Number(Un(new Uint8Array(t.buffer)).getBigUint64(0,!0)>>11n)}var Je=(...r)=>Bn(r)||1,fe=class{constructor(t,e,n,i){this.track=t;this.tick=e;this.worldTick=
n;this.phase=i}track;tick;worldTick;phase;#t=0;#e;get#n(){return[this.track.entity.seed,this.worldTick,this.phase]}random(){return this.track.entity.seed?Bn([...this.#n,
Fn.ROLL,++this.#t])/2**53:Math.random()}legacy(t){this.#e??=new Map;let e=(this.#e.get(t)??0)+1;return this.#e.set(t,e),Je(...this.#n,Fn.OFFSPRING,t.number,e)}};var ye=class{constructor(t){this.tickS=t}tickS;#t=new WeakMap;add(t,e){e<=0||!t.code.step||t.entity.layout.controls||this.#t.set(t,{ticks:e,until:t.last+Math.ceil(
1/this.tickS)+4*e})}of(t){return this.#t.get(t)?.ticks??0}ease(t,e,n){let i=this.#t.get(t);!i||!t.entity.alive||(i.ticks=n?0:Math.min(i.ticks,Math.floor(Math.max(
i.until-e,0)/4)))}};var $i={owner:S.OWNER,everyone:S.EVERYONE,nobody:S.NOBODY};function ji({layout:r,link:t},e){let n=r.controls?S.NOBODY:e?.step&&!t.ownerId?S.EVERYONE:S.OWNER,i=e?.
predictedBy?$i[e.predictedBy]:n;return!r.predicted.length||i===S.OWNER&&!t.ownerId?S.NOBODY:i}function $n(r,t){let e=r.map(t);return r[e.indexOf(Math.min(...e))]}
var be=class{constructor(t,e,n){this.population=t;this.tracks=e;this.stepper=n;this.lateness=new ye(e.picture.smoothing.tickS),e.onStop=i=>this.#a(i)}population;tracks;stepper;waiting=new Set;#t=new Set;lateness;#e=new Map;#n=new Set;#i=0;spawn(t,e,n,i,s){
let o=new mt(0,e,t.tick,this.population.around);Object.assign(o.values,n),Object.assign(o,{alive:!1,parentId:s,link:{...o.link,ownerId:i}});let a=this.tracks.choices.
codebook.of(e),[l,h]=[ji(o,a),t.legacy(e)],c=t.track.born===t.tick&&t.track.spawner||t.track;if(!(t.track.entity.seed&&t.tick>Math.max(c.base,c.claimed))||!Ki(o,
a,l,c.entity,t.phase))return o;let u=this.#r(o,c,t.tick)??this.#s(o,a??{}),{entity:f}=u;return f.alive=!0,f.seed=l===S.NOBODY?0:Je(h,l===S.OWNER?i:0),u.spawner=
c,this.stepper.giveBirth(u,t.tick),f}#s(t,e){t.id=--this.#i;let n=this.tracks.add(t,e);return n.announced=null,this.waiting.add(n),n}#r({layout:t,values:e,link:n,
parentId:i},s,o){let a=[...this.#t].filter(h=>h.spawner===s&&h.entity.layout===t),l=$n(a,({born:h})=>Math.abs(h-o));if(l)return this.#t.delete(l),Object.assign(
Object.assign(l.entity,{link:n,parentId:i}).values,e),l}undo(t){for(let e of this.waiting){let n=e.spawner;!this.tracks.has(n)||e.born<=Math.max(t,n.base,n.claimed)||
(this.#t.add(e),e.start=1/0,e.entity.alive=!1)}}dropUndone(){for(let t of this.#t)this.#l(t)}claim(t){for(let e of[0,1/0])for(let n of t)n.predicted??=this.#o(n,
e)}#o({id:t,layout:e,origin:n,history:i},s){if(!n)return;let o=u=>u?.entity.id===n.spawnerId,a=[...this.tracks.all.values()].find(o),l=n.tick-(a?this.lateness.of(
a):0);a&&(a.claimed=Math.max(a.claimed,l));let h=({born:u,entity:f})=>u!==l?1/0:zi(f,i.newest),c=u=>u.entity.layout===e&&u.born<=n.tick&&o(u.spawner),d=$n([...this.
waiting].filter(c),h);if(!(!d||h(d)>s))return this.waiting.delete(d),this.tracks.rearrange(),this.#e.set(d,d.spawner),this.lateness.add(d,n.tick-d.born),d.spawner=
null,d.entity.id=t,d.entity}uprooted(t){for(let n of[...this.#e.keys(),...this.waiting]){let i=n.spawner??this.#e.get(n);i&&(t.has(i.entity)||this.#n.has(i))&&this.#n.
add(n)}this.#e.clear();let e=[...this.#n];for(let n of e)this.waiting.has(n)||this.#n.delete(n);return e.map(({entity:n})=>n)}#a(t){let{tick:e}=t.entity.history.
newest;for(let n of this.waiting)n.spawner===t&&n.born>e&&this.#l(n)}settle(t){for(let e of this.waiting)e.born<=t&&this.#l(e)}endAll(t){for(let e of this.waiting)
e.entity.alive=!1,e.begin(t),this.tracks.announce(e)}heed(t){for(let e of this.waiting)t(e.spawner,e.born)&&this.#l(e)}#l(t){this.waiting.delete(t),this.#t.delete(
t),this.tracks.forget(t.entity),t.entity.alive=!1,t.endedAt=-1,this.tracks.announce(t)}};function Ki(r,t,e,n,i){return t?.predictedBy==="nobody"?!1:n.isDriven&&
i===V.SIMULATE||e===S.EVERYONE||e===S.OWNER&&r.isMine?!0:!(n.isPawn&&!n.isMine)&&!(t?.step&&r.layout.smooth.length)}function zi({layout:r,values:t,seed:e},{words:n,
objects:i}){return e&&e===n[r.exact+T.SEED]?0:r.fields.filter(({name:s,kind:o,first:a,size:l})=>o instanceof F?!w(o.toWords(t[s]),n.slice(a,a+l)):!w(o.toWire(t[s]),
i[a])).length}var we=class{constructor(t,e,n,i,s){this.replica=t;this.tracks=e;this.stepper=n;this.stallTicks=i;this.spawns=new be(t.population,e,n),this.removals=new pe(e.picture),
this.pauses=new me(n.controller,this.spawns,this.removals,i,s),e.onStart=o=>this.removals.cancel(o),e.onEndedEarly=o=>this.removals.adopt(o)}replica;tracks;stepper;stallTicks;tick=0;corrections=0;isInDoubt=!1;teleported=new Set;spawns;removals;pauses;#t=!1;get hasQuestion(){
return!this.pauses.isOn&&(this.spawns.waiting.size>0||this.removals.ticks.size>0||this.#t)}skipTo(t){this.tick=t;for(let e of this.tracks.all.values())e.entity.
alive||t!==e.last+1?e.begin(t):e.record(t)}advance(){this.pauses.isOn?this.skipTo(this.tick+1):this.stepper.run(++this.tick),this.#e()}despawn(t,e){let{entities:n}=this.
replica.population,i=this.tracks.all.get(t);if(!(!t.alive||!(i||n.get(t.id)===t))){i?(i.commit(),i.recordEnd(e)):this.removals.add(t,e,this.stepper.call?.track);
for(let s of n.values())s.parentId===t.id&&this.despawn(s,e);for(let s of this.spawns.waiting)s.entity.parentId===t.id&&this.despawn(s.entity,e)}}settle(t){this.
spawns.settle(t),this.removals.settle(t)}#e(){for(let t of this.tracks.all.values())this.tracks.announce(t);this.removals.announce()}correct(t){let{tracks:e,pauses:n}=this;
if(n.follow(this.replica.beat,this.tick))for(let[{id:s,isConcluded:o},a]of e.all)s>0&&!o&&e.news.add(a);if(n.isOn&&!this.replica.beat.paused)return;let i=new Map;
for(let s of e.news)(!n.isOn||s.entity.alive||s.endedAt<=n.lastRun)&&this.#i(s,i);if(t&&n.isOn?this.settle(Math.min(t.spawns,n.lastRun)):t&&this.#a(t,i),e.news.
clear(),i.size){for(let s of e.picture.smoothing.hide(()=>this.#l(i)))this.teleported.add(s);this.spawns.dropUndone(),this.#e()}for(let s of this.spawns.uprooted(
this.teleported))e.picture.smoothing.snap(s);this.teleported.clear(),!n.isOn&&(this.spawns.heed(this.#n),this.removals.heed(this.#n))}#n=(t,e)=>{let n=this.replica.
completeTick-(t?this.spawns.lateness.of(t):0);return!!t?.entity.isDriven&&e<=t.base&&t.base<=n||e<=n-3-this.stallTicks};#i(t,e){let{entity:n}=t;this.spawns.lateness.
ease(t,this.tick,this.pauses.isOn);let i=this.#r(t),s=t.agrees(i),o=s&&!n.relinked;if(n.relinked=!1,n.isDriven)!s&&t.first<=i&&t.first<t.last&&this.corrections++;else if(n.
isPawn){let a=this.#s(n);o&&=w(a,t.forwarded),t.forwarded=a}o?t.base=Math.max(t.base,i):e.set(t,i)}#s({layout:t,history:e}){let n=t.controls,i=e.newest.objects[t.
forwarded]??n.toWire(n.zero());return Wn(n,n.fromWire(i,this.replica.population.around.find))}#r(t){let{entity:e}=t;if(this.pauses.isOn)return this.tick;let{tick:n,
heldUntil:i}=e.history.newest,s=i<n+e.link.interval?n:i,o=e.exact(T.INPUT);return e.layout.controls?this.#o(this.stallTicks&&e.isPawn&&o>=s-2*this.stallTicks?o:
s):this.#o(s,o+this.spawns.lateness.of(t))}#o(t,e=0){let n=Math.max(t,this.replica.beat.networkTick-1)-e;return P(n,Math.max(this.tick-this.tracks.depth,0),this.
tick)}#a(t,e){this.settle(t.spawns),this.isInDoubt=this.spawns.waiting.size>0||this.removals.ticks.size>0,this.#t=!1;for(let[n,i]of this.tracks.all){if(n.isDriven||
n.id<0||this.tracks.news.has(i)||i.base>=t.heard||n.isConcluded)continue;let{interval:s}=n.link,{tick:o,heldUntil:a}=n.history.newest,l=!n.layout.smooth.length||
a>=o+s,h=this.spawns.lateness.of(i),c=(l?t.resting:t.moving)-s+1-h;l&&!n.alive&&(this.#t=this.isInDoubt=!0,this.#n(null,i.endedAt+h)&&(c=Math.max(c,i.endedAt))),
c>i.base&&c===this.#o(c)&&(i.agrees(c)?i.base=c:e.set(i,c)),this.isInDoubt||=l&&!i.agrees(Math.min(t.heard,this.tick))}}#l(t){let e=Math.min(...t.values());for(let[
n,i]of t)!this.pauses.isOn&&i<=this.replica.completeTick&&this.removals.doubt(n,i),n.accept(i);this.spawns.undo(e),this.removals.undo(e),this.stepper.goBack(e),
this.stepper.replaying=!0;for(let n=e+1;n<=this.tick;n++)this.stepper.run(n);this.stepper.replaying=!1;for(let n of t.keys())this.teleported.has(n.entity)&&(n.teleportedAt=
Math.max(n.teleportedAt,n.base))}};var Gi=3,Yi=2.5,jn=1,ge=class{constructor(t,e){this.tickS=t;this.stallTicks=e}tickS;stallTicks;newest=-1;#t=[];#e=[];#n=0;arrived(t,e){_(this.#t,{readAt:t,tick:e},
4*jn/this.tickS),this.newest=e}settled(t,e,{recovery:n,heardAt:i},s,o){let l=(n.loss?Yi:1)*(n.rttS+4*n.jitterS)+Gi*this.tickS;for(;this.#t[0]?.readAt<=t-l;)this.#n=
this.#t.splice(0,1)[0].tick;let h=Math.floor(e-(t-i)/this.tickS),c=jn+l;for(this.#e.push({at:t,tick:h});this.#e[1]?.at<=t-c;)this.#e.shift();let d=Math.min(h-Math.
ceil(c/this.tickS),this.#e[0].tick)-this.stallTicks,u=s.isStreamBehind?d:Math.max(this.#n-this.stallTicks,d),f=s.population.waiting?d:Math.max(Math.min(u,o),d);
return{heard:Math.max(this.newest,h),resting:u,moving:d,spawns:f}}};var Vi=.9995;function tt(r,t,e){let{turn:n}=r.type,i=r.isRotation&&C(t,e)<0?-1:1,s=e.map((o,a)=>i*o-t[a]);return n?s.map(o=>o-Math.round(o/n)*n):s}function X(r,t,e,n){
let i=t.map((s,o)=>s+e[o]*n);return r.isRotation?ct(i):r.type.turn?i:i.map(s=>P(s,r.low,r.high))}function Ze(r,t,e,n){let i=r.isRotation?C(t,e):1;if(Math.abs(i)>
Vi)return X(r,t,tt(r,t,e),n);let s=Math.acos(Math.abs(i)),[o,a]=[Math.sin((1-n)*s),Math.sin(n*s)*(i<0?-1:1)];return ct(t.map((l,h)=>l*o+e[h]*a))}function et(r,t,e){
let n=t.kind,{versions:i,newest:s}=r,{interval:o}=I(s),a=d=>n.components(d.words,t.first);function l(d,u,f){let y=d.heldUntil>d.tick?Math.max(d.heldUntil,u.tick-
o):d.tick;return y>=u.tick||I(d).teleports!==I(u).teleports?a(f<u.tick?d:u):Ze(n,a(d),a(u),Math.max(f-y,0)/(u.tick-y))}let h=e-o+1,c=r.find(h);return c<0?a(i[0]):
c<i.length-1?l(i[c],i[c+1],h):a(s)}function Kn(r,t,e){let{versions:n,newest:i}=r,{interval:s,teleports:o}=I(i),a=n.length-1;for(;a>0&&I(n[a-1]).teleports===o;)a--;
return et(r,t,a?Math.max(e,n[a].tick+s-1):e)}var nt=class{constructor(t,e,n=t.map(()=>0)){this.first=t;this.durationS=e;this.firstRate=n;this.#t=e}first;durationS;firstRate;#t;advance(t){return this.#t=Math.
max(this.#t-t,0),this.#t>0}#e(t,e){return this.first.map((n,i)=>n*t+this.firstRate[i]*e)}get offset(){let t=this.#t/this.durationS;return this.#e(t**3*(4-3*t),(this.
durationS-this.#t)*t**3)}get rate(){let t=this.#t/this.durationS;return this.#e(-12*(1-t)*t**2/this.durationS,t**2*(4*t-3))}};var ke=class{constructor(t,e,n){this.isBounded=n;this.lag=new nt([t],e)}isBounded;lag;#t=new Map;hide(t,e,n){this.#t.set(t,{drawn:e,fade:new nt(n,this.lag.durationS)})}advance(t){
for(let{fade:e}of this.#t.values())e.advance(t);return this.lag.advance(t)}value(t,e){let n=this.#t.get(t);if(!n)return e;let i=t.kind;if(!this.isBounded||i.isRotation||
i.type.turn)return X(i,e,n.fade.offset,1);let s=tt(i,e,n.drawn),o=C(n.fade.offset,s);return o>0?X(i,e,s,Math.min(o/C(s,s),1)):e}};var ve=class{constructor(t){this.fadeTicks=t}fadeTicks;#t=new WeakMap;value(t,e,n){let i=e.kind,{interval:s}=I(t.newest),{teleports:o}=I(t.versions[Math.max(t.find(
n-s+1),0)]),a=et(t,e,n),l={at:n,sample:a,teleports:o,interval:s,offset:a.map(()=>0),fadedAt:0},h=this.#t.get(t)??new Map,c=h.get(e);if(this.#t.set(t,h.set(e,l)),
c?.teleports!==o||n<c.at)return a;let d=c.interval===s?et(t,e,c.at):c.sample;w(d,c.sample)||(c.offset=tt(i,d,this.#e(i,c)),Object.assign(c,{sample:d,fadedAt:c.at+
this.fadeTicks}));let u=i.isRotation&&C(a,c.sample)<0?-1:1;return Object.assign(l,{offset:c.offset.map(f=>u*f),fadedAt:c.fadedAt}),this.#e(i,l)}#e(t,{at:e,sample:n,
offset:i,fadedAt:s}){return s>e?X(t,n,i,((s-e)/this.fadeTicks)**2):n}};var tn=.2,Xi=3,Ee=class{constructor(t,e){this.choices=t;this.tickS=e;this.#n=new ve(tn/e)}choices;tickS;viewTick=0;share=0;tracks=new Map;#t=new Map;#e=new Map;#n;#i=new Map;value(t,e,n=this.
viewTick,i=1/0){let s=this.#r(t,e,n,i),o=this.#t.get(t)?.get(e),a=s&&o?X(e.kind,s,o.offset,1):s;return a&&(this.#e.get(t)?.value(e,a)??a)}#s(t,e){let{entity:n}=t,
i=this.#e.get(n)?.lag.offset[0];if(!i)return t.drawn(e,this.share);let s=t.last-1+this.share-i;return s<t.first?et(n.history,e,s+n.link.interval-1):t.drawn(e,s%
1,Math.floor(s)+1)}#r(t,e,n,i=1/0){if(t.held&&e.predicted){let o=this.tracks.get(t);return o&&this.#s(o,e)}if(!this.choices.interpolating||!t.history.newest)return;
let s=!t.alive&&n>=i;return n===this.viewTick&&!s?this.#n.value(t.history,e,n):et(t.history,e,Math.min(n,i))}#o(t,e=this.viewTick){return t.layout.smooth.map(n=>this.#r(
t,n,e))}#a(t,e){return this.#o(t).flatMap((n,i)=>{let[s,o]=[t.layout.smooth[i],e[i]];return n&&o&&!w(n,o)?[[s,tt(s.kind,n,o)]]:[]})}hide(t){let e=[],n=[...this.
tracks].map(([i,s])=>[s,s.teleportedAt,this.#o(i)]);t();for(let[{entity:i,teleportedAt:s},o,a]of n)for(let[l,h]of this.#a(i,a)){if(s!==o){this.snap(i),e.push(i);
break}let c=this.#t.get(i)??new Map,d=c.get(l),u=d?.offset.map((f,y)=>f+h[y])??h;this.#t.set(i,c.set(l,new nt(u,tn,d?.rate)))}return e}snap(t){for(let e of[this.#t,
this.#e,this.#i])e.delete(t)}leaveTimeline(t,e){if(this.#i.has(t))return;let n=t.layout.smooth.map(i=>this.value(t,i,this.viewTick+e));this.#i.set(t,{pose:n,shiftTicks:e})}enterTimelines(t){
for(let[e,{pose:n,shiftTicks:i}]of this.#i){let s=Math.max(Xi*(Math.abs(i)||t)*this.tickS,tn);this.snap(e);let o=!i&&this.choices.interpolating?this.tracks.get(
e):void 0,a=o?o.last-1+this.share-this.viewTick+e.link.interval-1:0,l=new ke(Math.max(a,0),s,!i);this.#e.set(e,l);for(let[h,c]of this.#a(e,n))l.hide(h,n[e.layout.
smooth.indexOf(h)],c)}}fade(t){for(let[e,n]of this.#e)n.advance(t)||this.#e.delete(e);for(let[e,n]of this.#t){for(let[i,s]of n)s.advance(t)||n.delete(i);n.size||
this.#t.delete(e)}}};var Se=class{constructor(t,e){this.predictor=t;this.lags=e}predictor;lags;#t=null;#e(t){let{call:e}=this.predictor.stepper;if(!e)throw new m(`${t} is for a simu\
late or step function; elsewhere only the server does that`);return e}read(t,e){let{stepper:n}=this.predictor,{kind:i,name:s}=e;if(this.#t!==null&&e.smooth&&t.id>
0&&!t.isMeantToBePredicted&&!t.isDriven)return i.join(Kn(t.history,e,this.#t));if(!n.call)return t.values[s];if(t.held&&e.predicted)n.touch(t);else if(e.predicted||
i instanceof B)return i.check(t.values[s]);return t.values[s]}write(t,e,n){let{stepper:i}=this.predictor;i.call&&!(t.held&&e.predicted)||(i.call&&i.touch(t),t.values[e.
name]=n)}spawn(t,e,n,i){let s=new ht(t.name,t.fields).check(e);return this.predictor.spawns.spawn(this.#e("world.spawn"),t,s,n,i)}despawn(t){this.predictor.despawn(
t,this.#e("world.despawn").tick)}teleport(t){let{tick:e}=this.#e("teleport"),{tracks:n,stepper:i}=this.predictor,s=n.all.get(t);!s||e<=s.base||(s.teleportedAt=e,
i.replaying||n.picture.smoothing.snap(t))}rewind(t,e,n){let{stepper:i,tracks:s,replica:o}=this.predictor,{call:a,controller:l,tickS:h}=i,c=this.#t;if(a){let f=this.
lags.at(a.tick)-this.predictor.spawns.lateness.of(a.track),y=(t&&a.phase===V.SIMULATE?l.lagAt(a.tick):null)??f;e=a.tick-Math.min(y,s.choices.maxRewindS/h)}let d=o.
beat.networkTick-1,u=a?.phase===V.STEP&&e<d;this.#t=u?e-this.predictor.pauses.length:Math.max(e,d);try{return n()}finally{this.#t=c}}};var Ae=class{constructor(t,e,n,i,s){this.replica=t;this.tracks=e;this.controller=n;this.tickS=i;this.stepsWithInput=s}replica;tracks;controller;tickS;stepsWithInput;call=null;replaying=!1;#t=-1;#e=new Set;touch(t){
let e=this.tracks.all.get(t);e&&this.#e.add(e)}giveBirth(t,e){t.commit(),t.begin(e-1),t.firstStep=e+ +(t.entity.layout.number<=this.#t),Object.assign(t,{born:e,
isNewborn:!0,teleportedAt:-1})}goBack(t){for(let e of this.tracks.all.values())e.start!==1/0&&(e.start=Math.max(t,e.first),e.born>t&&(e.base=Math.max(e.base,e.born)),
e.teleportedAt>Math.max(e.start,e.base)&&(e.teleportedAt=-1),e.load(e.born?t:e.start))}run(t){let{tracks:e}=this,n=i=>i.start<t&&i.firstStep<=t&&i.entity.alive;
this.#t=-1;for(let i of e.order.pawns)n(i)&&this.#n(i,t),n(i)&&this.stepsWithInput&&i.code.step&&this.#i(i,t);for(let i of this.replica.population.catalog.layouts){
this.#t=i.number;for(let s of e.order.stepping.get(i)??[])n(s)&&!(this.stepsWithInput&&s.entity.isPawn)&&this.#i(s,t)}for(let i of e.all.values())i.start>t||(t<=
i.base?i.load(t):(i.recordBirth(t),i.record(t)))}#n(t,e){let{entity:n,code:i,forwarded:s}=t,o=n.isMine?this.controller.at(e,n.layout.controls):s;this.#s(t,e,V.SIMULATE,
()=>i.simulate?.(n.actor,o,this.tickS,this.replaying))}#i(t,e){t.recordBirth(e),this.#s(t,e,V.STEP,()=>t.code.step?.(t.entity.actor,this.tickS,this.replaying))}#s(t,e,n,i){
this.call=new fe(t,e,this.replica.worldTickAt(e),n),this.#e.add(t);try{i(),this.call=null;for(let s of this.#e)s.commit()}catch(s){this.call=null;for(let o of this.#e)
o.undo();this.replaying||this.replica.handlers.report(s)}this.#e.clear()}};var Me=.15,qi=.04,Qi=.5,Ji=40,zn=8,Zi=.75,ts=.25,Hn=2,es=.05,ns=1.5,Gn=.3,is=300,Yn=5,ss=3,rs=.2,Ot=class{constructor(t,e){this.tickS=t;this.leapS=e}tickS;leapS;offset=0;tick=0;#t=null;advance(t,e){
let n=(e-this.offset)*this.tickS;if(this.#t===null||n>this.leapS)this.offset=e;else{let i=(t-this.#t)*(Math.abs(n)>Me?Qi:qi);this.offset+=P(e-this.offset,-i,i)}
this.#t=t,this.tick=Math.max(this.tick,t+this.offset)}},Te=class{constructor(t){this.tickS=t}tickS;#t=[];#e=null;report(t){_(this.#t,t,Ji);let e=this.#t.slice(-zn);
Math.max(...e)<(this.#e??0)-Me/this.tickS&&(this.#t=e),this.#e=z(this.#t).at(this.#t.length>zn?-2:-1)??t}target(t,e){let n=t/2/this.tickS,i=this.#e??n+2*e/this.
tickS+1;return P(i,n,n+Math.max(ts/this.tickS,2))+Zi}},xe=class{constructor(t){this.tickS=t}tickS;#t=[];#e=[];#n=[];#i=0;#s=0;#r=-1/0;arrived(t,e){this.#r=t,_(this.#t,
t-e,Math.max(Hn/this.tickS,16));let n=z(this.#t),i=n[n.length>>1],o=n[n.length-1-Math.floor(n.length*es)]+this.#o(e);this.#s=Math.min(o,i+Gn/this.tickS)+ns}#o(t){
_(this.#e,t-this.#i,Yn),this.#i=t;let e=this.#e.length>>1,[n,i]=[this.#e[e],z(this.#e)[e]],o=i>0&&2*this.#e.filter(h=>h===i).length>Yn?i:1,a=Math.floor((n-1)/o);
n>=o&&a<=ss&&_(this.#n,a,is);let l=this.#n.filter(h=>h>0);return 3*l.length>this.#n.length?0:Math.min((z(l).at(-2)??0)*o,rs/this.tickS)}target(t,e,n){return(t-this.#r)*
this.tickS<=Hn?this.#s:(e/2+Math.min(2*n,Gn))/this.tickS+2}};var os=1e-9,Oe=class{constructor(t,e,n){this.entity=t;this.code=e;this.depth=n;this.#e=this.#n(t.values),t.held=!0,this.undo()}entity;code;depth;first=0;last=0;base=0;start=0;forwarded=null;born=0;firstStep=0;isNewborn=!1;spawner=null;claimed=0;announced=!0;endedAt=-1;teleportedAt=-1;#t=new Map;#e;#n(t){
return Object.fromEntries(this.entity.layout.predicted.map(({name:e,kind:n})=>[e,n.check(t[e])]))}commit(){this.#e=this.#n(this.entity.values),this.undo()}undo(){
Object.assign(this.entity.values,this.#n(this.#e))}get fields(){return this.#e}begin(t){this.#t.clear(),this.first=this.last=this.base=this.start=t,this.endedAt=
-1,this.record(t)}record(t){let{alive:e}=this.entity;if(t>this.last)for(this.last=t;this.first<t-this.depth-1;)this.#t.delete(this.first++);let n=e?void 0:this.#t.
get(t===this.endedAt?t:t-1);this.#t.set(t,{fields:n?.fields??this.#e,alive:e})}recordBirth(t){this.isNewborn&&this.#t.set(t-1,{fields:this.#e,alive:!1}),this.isNewborn=
!1}recordEnd(t){this.recordBirth(t),t>this.base&&this.record(t),this.endedAt=t,this.entity.alive=!1}#i(t){let e=t>=this.first?this.#t.get(t):void 0;return e?.alive?
e:void 0}load(t){let e=this.#i(t);this.entity.alive=e!==void 0,this.#e=e?.fields??this.#e,this.undo()}#s({number:t}){return!this.entity.isMine&&this.entity.history.
newest.hidden[t]}agrees(t,e=this.entity.layout.predicted){let{confirmed:n}=this.entity,i=this.#i(t)?.fields;return i!==void 0&&e.every(s=>{let{name:o,kind:a}=s;
return this.#s(s)?!0:a instanceof B?en(a.split(i[o]),a.split(n[o])):en(a.toWire(i[o]),a.toWire(n[o]))})}effectsOf(t){let[e,n]=[t-1,t].map(i=>this.#i(i)?.fields);
return this.entity.layout.predicted.filter(({name:i,smooth:s})=>!s&&!w(e?.[i],n?.[i]))}accept(t){let e=this.#i(t)?.fields,n=this.#n(this.entity.confirmed);for(let i of this.
entity.layout.predicted)e&&this.#s(i)&&(n[i.name]=e[i.name]);if(!e||t===this.last){for(;this.first<t;)this.#t.delete(this.first++);this.first=t,this.born=0}this.
base<this.teleportedAt&&this.teleportedAt<=t&&(this.teleportedAt=-1),this.#t.set(t,{fields:n,alive:!0}),this.base=t}get hasChanged(){return!w(this.#t.get(this.last-
1),this.#t.get(this.last))}drawn({name:t,kind:e},n,i=this.last){let s=e,o=i>this.first&&this.teleportedAt!==i?i-1:i,[a,l]=[o,i].map(h=>(this.#t.get(h)??this).fields[t]);
return Ze(s,s.split(a),s.split(l),n)}};function en(r,t){return Array.isArray(r)&&Array.isArray(t)?r.length===t.length&&r.every((e,n)=>en(e,t[n])):typeof r!="num\
ber"||typeof t!="number"||Number.isInteger(r)&&Number.isInteger(t)?w(r,t):Math.abs(r-t)<=os*(1+Math.abs(r))}var nn=(r,t)=>r.id>0&&t.id>0?r.id-t.id:t.id-r.id,Re=class{constructor(t,e,n){this.choices=t;this.picture=e;this.depth=n;this.all=e.smoothing.tracks}choices;picture;depth;all;news=new Set;missing=new Map;onStart;onStop;onEndedEarly;#t=null;get order(){
if(this.#t)return this.#t;let t=[...this.all.values()].sort((i,s)=>nn(i.entity,s.entity)),e=new Map;for(let i of t.filter(({code:s})=>s.step))e.get(i.entity.layout)?.
push(i)||e.set(i.entity.layout,[i]);let n=t.filter(({entity:i})=>i.isPawn);return this.#t={pawns:n.sort((i,s)=>i.entity.link.ownerId-s.entity.link.ownerId),stepping:e},
this.#t}rearrange(){this.#t=null}has(t){return this.all.get(t.entity)===t}add(t,e){let n=new Oe(t,e,this.depth);return this.all.set(t,n),this.picture.follow(n),
this.rearrange(),n}consider(t,e){let n=this.choices.codebook.of(t.layout),i=this.choices.predicting&&t.isMeantToBePredicted,s=n!==null&&(!t.isPawn||n.simulate!==
void 0),o=this.all.get(t);if(t.isConcluded){o&&this.news.delete(o);return}if(!i||s?this.missing.delete(t):this.missing.has(t)||this.missing.set(t,e),!i||!s){o&&
this.#e(o);return}o||(this.onStart?.(t),this.picture.leaveTimeline(t),o=this.add(t,n),o.begin(e)),o.code=n,t.seed=t.exact(T.SEED),this.news.add(o)}#e(t){let{entity:e}=t;
this.picture.leaveTimeline(e),this.onStop?.(t),this.picture.shownAhead.set(e,t.last),this.forget(e);let n=!e.alive&&t.born>0;n&&this.announce(t),Object.assign(e,
{held:!1,seed:0,alive:!0}),Object.assign(e.values,e.confirmed),n?this.onEndedEarly?.(t):this.announce(t)}conclude(t){!this.all.has(t)||!t.isConcluded||(Object.assign(
t.values,t.confirmed),this.picture.tellChanges(t,t.confirmed))}forget(t){this.missing.delete(t),this.news.delete(this.all.get(t)),this.all.delete(t)&&this.rearrange()}announce(t){
let{entity:e}=t;(t.announced===null||e.alive&&!t.announced)&&(t.announced=!0,this.picture.arrive(e)),t.announced&&!e.alive&&(t.announced=!1,this.picture.tellChanges(
e,t.fields),this.picture.leaveAfter(e,t.endedAt-t.last+1,t.endedAt>=0))}};var Vn=.4,as=.5,ls=2,hs=2,sn=1,cs=.5,ds=1,us={fixed:3,independent:8},Pe=class{constructor(t,e,n,i){this.session=e;this.replica=n;this.choices=i;let{population:s}=n,
o=1/t.tick_rate,a=Math.ceil(hs/o);this.tickS=o,this.#t=t.services.prediction.ticking;let l=this.#t==="independent"?Math.ceil(cs/o):0;this.#e=new he(s.catalog.inputs,
a+1,s.around.find),this.picture=new ue(new Ee(i,o),e.handlers),this.#n=new Re(i,this.picture,a);let h=new Ae(n,this.#n,this.#e,o,l>0);this.predictor=new we(n,this.#n,
h,l,Math.ceil(sn/o)),this.stage=new Se(this.predictor,new le(o)),this.#i=new ge(o,l),this.#s=new ce(this.picture,o),this.ahead=new Ot(o,Me),this.behind=new Ot(o,
as),this.#r=new Te(o),this.#o=new xe(o),this.#h=e.now,s.hooks=this.#d()}session;replica;choices;tickS;ahead;behind;picture;predictor;stage;#t;#e;#n;#i;#s;#r;#o;#a=new Map;#l="";#c=0;#u=0;#h;#d(){
let{picture:t,predictor:e}=this;return{claim:e.spawns.claim.bind(e.spawns),updated:this.#y.bind(this),arrive:t.arrive.bind(t),expectEnd:t.expectEnd.bind(t),depart:(n,i,s,o)=>{
s&&this.#n.conclude(n),this.#n.forget(n),e.removals.forget(n),t.depart(n,i,s,o)},isShownAhead:n=>t.shownAhead.has(n),whenDrawn:t.whenDrawn.bind(t)}}get#m(){return(this.
session.clock?.timeS(this.session.now)??0)/this.tickS}get viewTick(){return this.choices.interpolating?this.behind.tick:this.#i.newest}get drawn(){return this.#s.
without(this.picture.drawn)}get#p(){return[...this.replica.publisher.mine].find(t=>t.isDriven)}get controls(){return this.#e.held}setControls(t){this.#e.set(t,this.#p?.
layout.controls??null,this.viewTick,this.session.limits.nesting)}onState(t){t<=this.#i.newest||(this.#i.arrived(this.session.now,t),this.session.now-this.#h<Vn&&
this.#o.arrived(this.#m,t))}onTiming(t){let[e,n]=A(t),i=this.#a.get(e);i!==void 0&&this.#r.report(n-e+i)}onMap(){this.replica.population.entities.size&&(this.picture.
cutTick=this.#m),this.#s.onMap(this.replica.population.entities.values(),this.#m),this.predictor.spawns.endAll(this.predictor.tick),this.predictor.removals.settle(
1/0),this.#e.cut()}#y(t,e){let{link:n}=t;n.interval!==e.interval&&this.picture.leaveTimeline(t,n.interval-e.interval),t.held&&(n.ownerId!==e.ownerId||n.possessed!==
e.possessed)&&this.#n.rearrange(),(t.held||t.layout.exact>=0)&&this.#n.consider(t,this.predictor.tick),t.isDriven&&(this.#e.confirmedTick=Math.max(this.#e.confirmedTick,
t.exact(T.INPUT))),n.teleports!==e.teleports&&(t.held?this.predictor.teleported.add(t):this.picture.smoothing.snap(t))}simulate(){let{predictor:t,picture:e,session:n}=this,
{smoothing:i}=e;this.#f();let s=Math.floor(this.ahead.tick);(!t.tick||(s-1-t.tick)*this.tickS>Vn)&&t.skipTo(Math.max(s-1,t.tick)),this.#w();let o=t.tick<s&&n.connected&&
n.dialer.connection,a=this.#p?this.#e.confirmedTick:1/0;for(t.correct(o?this.#i.settled(n.now,this.behind.tick,o,this.replica,a):null),i.enterTimelines(this.ahead.
tick-this.behind.tick),i.fade(n.now-this.#h),this.#h=n.now,i.viewTick=this.behind.tick,i.share=this.ahead.tick-s;t.tick<s;)this.#b(t.tick+1);for(let l of[...this.#a.
keys()].slice(0,-this.#n.depth))this.#a.delete(l);this.replica.publisher.flushHeld(),this.#s.release(this.choices.interpolating?this.viewTick:1/0,this.#i.newest),
e.advance(t.pauses.isOn)}#b(t){let{pauses:e}=this.predictor,{paused:n}=this.replica.beat,i=e.isOn?void 0:this.#p;(n||!e.isOn)&&this.#e.sample(t,i?.layout.controls??
null,this.viewTick),n&&(t-e.heardAt)*this.tickS<sn&&this.#e.repeat(),this.stage.lags.note(t,this.ahead.tick-1-this.viewTick),this.#a.set(t,this.ahead.offset),this.
predictor.advance(),i&&(this.predictor.isInDoubt||this.#n.all.get(i)?.hasChanged)&&(this.#e.activeTick=t)}#f(){let t=this.session.connected?this.session.dialer.
connection?.recovery:null,e=t&&this.#t==="fixed"?this.#r.target(t.leastRttS,t.jitterS):this.ahead.offset;this.ahead.advance(this.#m,Math.min(e,ls/this.tickS));let n=t?
this.#o.target(this.#m,t.leastRttS,t.jitterS):-this.behind.offset;this.behind.advance(this.#m,-n)}#w(){let{predicting:t,codebook:e}=this.choices,{tick:n}=this.predictor,
i=`${t} ${e.revision}`;if(i!==this.#l){this.#l=i,t||this.predictor.settle(n);for(let s of this.replica.population.entities.values())this.#n.consider(s,n);this.#n.
rearrange()}for(let[{layout:s},o]of this.#n.missing)(n-o)*this.tickS>ds&&e.warnOfMissing(s)}send(){let{post:t}=this.replica,{corrections:e}=this.predictor;if(!this.
session.connected)return;let n=this.session.channel("prediction.inputs"),i=Math.ceil(sn/this.tickS),s=this.#e.encode(us[this.#t],i,this.#t==="fixed");s&&n.send(
s),this.#u!==this.predictor.tick&&this.predictor.hasQuestion&&(this.#u=this.predictor.tick,n.send(b([!1,this.#u])));let o=this.stage.lags.poll([...this.#n.all].
some(([{isMine:a},{code:l}])=>a&&l.step));o&&n.send(b([!0,...o])),t.sent&&n.send(b([new ot(this.viewTick)])),t.sent=!1,e>this.#c&&n.send(b([null,e])),this.#c=e}smoothed(t,e){
let n=this.#s.value(t,e)??this.picture.value(t,e);return n&&e.kind.join(n)}};var ms=[0,3,5,7,10,16,32],ps=7,it=class{constructor(t,e=0){this.data=t;this.#t=8*e}data;#t;get atEnd(){let t=8*this.data.length-this.#t;return t<=0||t<8&&this.data[this.
data.length-1]>>8-t===0}#e(t){if(this.#t+t>8*this.data.length)throw new p("sent a record that is cut short")}bits(t){this.#e(t);let e=0;for(let n=0,i=1;n<t;){let s=this.#t%
8,o=Math.min(8-s,t-n);e+=(this.data[(this.#t-s)/8]>>s&(1<<o)-1)*i,i*=1<<o,n+=o,this.#t+=o}return e}flag(){return this.bits(1)===1}count(){let t=0;for(;!this.flag();)
if(++t>48)throw new p("sent a count that is too large");return 2**t+this.bits(t)}word(t){let e=this.bits(3);if(e===0)return t;if(e===ps)return K(BigInt.asIntN(64,
BigInt(this.bits(32))|BigInt(this.bits(32))<<32n));let n=this.bits(ms[e]),i=(Math.floor(n/2)+1)*(n%2?-1:1);return typeof t=="number"&&Number.isSafeInteger(t+i)?
t+i:K(BigInt(t)+BigInt(i))}bytes(){let t=this.count()-1;return this.#e(8*t),Uint8Array.from({length:t},()=>this.bits(8))}};var Xn=40,rn=3,_e=class{constructor(t,e){this.catalog=t;this.around=e}catalog;around;entities=new Map;players=new Map;touched=new Set;tick=-1;waiting=0;hooks;#t=[];find(t,e){
return(e?this.players.get(t):this.entities.get(t)?.actor)??null}#e(t){let e=this.catalog.layouts[t.bits(this.catalog.classBits)];if(!e)throw new p("sent an acto\
r of a class that does not exist");return e}readUpdate(t){let e=new it(t);this.tick=e.bits(Xn);let n=this.catalog.layouts[0],i=!0;for(let s=-1;!e.atEnd;){s+=e.count(),
this.catalog.classBits&&e.flag()&&(n=this.#e(e));let o=this.#t[s],a=o?.layout===n&&o.spawnedAt<=this.tick?o:void 0;Xe(e,this.tick,n,a?.history)||(i=!1),a&&this.
touched.add(a)}return i}readSpawns(t){let e=new it(t.subarray(0,-rn)),n=e.bits(Xn),i=[];this.waiting=new it(t.subarray(-rn)).bits(8*rn);for(let s=0;!e.atEnd;){let o=e.
count()-1;s=Number(e.word(s));let a=this.#e(e),l=e.flag()?{spawnerId:e.count(),tick:n+1-e.count(),site:e.count()-1}:null,h=new ut(this.catalog.depth);if(Xe(e,n,
a,h),!h.newest)throw new p("spawned an actor without its whole state");i.push({slot:o,id:s,layout:a,origin:l,history:h})}return this.hooks?.claim(i),i.map(({slot:s,
id:o,layout:a,history:l,predicted:h})=>{if(o<=0||s>this.#t.length||this.#t[s]||this.entities.has(o))throw new p(`spawned the actor ${o}, whose id or slot is not\
 free`);let c=h??new mt(o,a,n,this.around);return this.#t[s]=Object.assign(c,{history:l,spawnedAt:n}),this.entities.set(o,c),c})}readDespawns(t){let e=new it(t),
n=new Map;for(let i=-1;!e.atEnd;)i+=e.count(),n.set(i,this.#t[i]);return n}remove(t=this.#t.flatMap((e,n)=>e?[n]:[])){return[...t].map(e=>{let n=this.#t[e];if(!n)
throw new p(`despawned slot ${e}, which is empty`);return this.#t[e]=void 0,this.entities.delete(n.id),this.touched.delete(n),n})}};var Ie=class{catalog;population;post;replica;prediction;bulk;isWatching=!1;#t;#e=!1;constructor(t,e,n,i){this.#t=n,this.catalog=new Qt(t,e),this.post=new ee(this.
catalog,n),this.population=new _e(this.catalog,{playerId:()=>n.playerId,find:(s,o)=>this.population.find(s,o),call:({id:s},o,a)=>{if(!this.prediction.predictor.
stepper.call){if(s>0)return this.post.call(s,o,a);throw new m(`${o.parameters.name} needs the server's actor, and this one is only predicted so far`)}},smoothed:(s,o)=>this.
prediction.smoothed(s,o),read:(s,o)=>this.prediction.stage.read(s,o),write:(s,o,a)=>this.prediction.stage.write(s,o,a),teleport:s=>this.prediction.stage.teleport(
s)}),this.replica=new ie(this.population,this.post,n.handlers),this.prediction=new Pe(e,n,this.replica,i),this.bulk=e.services.bulk&&new ae(n,e.services.bulk.chunk_bytes),
n.routes.set("stream",s=>{this.replica.receiveStream(s),this.#e||=n.wish.spectate&&ne(s,0,0)[1][0]===g.JOINED}),n.routes.set("events",s=>this.replica.receiveEvent(
s,this.prediction.predictor.tick)),n.routes.set("prediction.timing",s=>this.prediction.onTiming(s)),n.onMap=()=>this.prediction.onMap(),n.channel("state").accept=
s=>{let o=this.population.readUpdate(s);return this.prediction.onState(this.population.tick),o}}end(t){this.post.end(t),this.bulk?.outbox.failAll(t),this.prediction.
picture.run(1/0)}clear(){this.isWatching=!1,this.prediction.predictor.spawns.settle(1/0),this.replica.clear(),this.prediction.picture.run(1/0)}update(){this.replica.
apply(this.prediction.predictor.tick),this.#e&&(this.#e=!1,this.isWatching=!0,this.#t.handlers.emit("spectating")),this.prediction.simulate(),this.prediction.send(),
this.bulk?.update()}};var Rt={INIT:1,ACCEPT:3,DATA:4},k={PADDING:0,PING:1,ACK:2,CLOSE:3,SEGMENT:6,MESSAGE:7,FRAGMENT:8},Le={RELIABLE:0,UNRELIABLE:1,NEWEST:2,TRACKED:3},on=["closed","\
timeout","kicked","refused","full","version","schema","key","protocol","limit","too_slow","replaced","seat_lost","shutdown","error","desync","no_match","moved"],
qn=1024,Qn=11,an=48,H=20,De=1e4,Jn={datagram_bytes:1200,unreliable_bytes:64*1024,reliable_to_client_bytes:512*2**20,reliable_to_server_bytes:16*2**20,unacknowledged_bytes:8*
2**20,before_login_bytes:4096,nesting:32,calls_per_s:2e3,timeout_s:10,resume_s:30,login_s:30};var fs=127,ys=5,We=class{due=!1;#t=[];#e=0;accept(t,e,n){let i=this.#t.findIndex(s=>s.first<t);i<0&&(i=this.#t.length),i===0&&(this.#e=n),this.#t[i]?.last===t-1?
Object.assign(this.#t[i],{last:t,reports:0}):this.#t.splice(i,0,{first:t,last:t,reports:0}),this.#t.splice(fs),this.due||=e}write(t,e,n){if(this.due=!1,!this.#t.
length)return;let i=this.#t[0].last,s=P(Math.floor((n-this.#e)*De),0,2097151),o=t.byte(k.ACK).varint(i).varint(s).byte(0).length-1,a=i+1;for(let l of this.#t){let h=t.
length;if(t.varint(a-l.last-1).varint(l.last-l.first).length>e){t.length=h;break}a=l.first,l.reports++,t.finish()[o]++}this.#t=this.#t.filter((l,h)=>h===0||l.reports<
ys)}};var bs=.06,ws=.5,gs=64,Zn=.995,ks=1.5,vs=1024,Ne=class{constructor(t){this.linkIsReliable=t}linkIsReliable;nextSequence=0;flightBytes=0;rttS=.2;jitterS=0;#t=.1;#e=-1;#n=[];#i=new Map;#s=new Map;#r=-1;#o=0;#a=0;#l=0;#c=0;get loss(){
return this.#c?this.#l/this.#c:0}get leastRttS(){return Math.min(this.rttS,...this.#n)}sent(t,e){this.#i.size||(this.#o=e.at),this.#i.set(t,e),this.flightBytes+=
e.sizeBytes}readAck(t,e){let n=t.varint(),i=t.varint()/De;if(n>=this.nextSequence)throw new p("acknowledged a packet that was never sent");let s=this.#i.get(n),
o=n+1;for(let a=t.byte();a>0;a--){let l=o-1-t.varint();o=l-t.varint();for(let h of this.#i.keys()){if(h>l)break;h>=o&&this.#h(h,!0)}for(let h of this.#s.keys()){
if(h>l)break;h>=o&&this.#s.delete(h)&&this.#d(!0)}}n<=this.#r||(this.#r=n,this.#o=e,this.#a=0,s&&this.#u(Math.max(e-s.at-i,0)))}#u(t){this.#e<0?(this.rttS=t,this.#t=
t/2):(this.#t+=(Math.abs(t-this.rttS)-this.#t)/4,this.rttS+=(t-this.rttS)/8,this.jitterS+=(Math.min(Math.abs(t-this.#e),.1)-this.jitterS)/16),this.#e=t,_(this.#n,
t,gs)}#h(t,e){let n=this.#i.get(t);this.#i.delete(t),this.flightBytes-=n.sizeBytes,e?this.#d(!0):this.#s.set(t,n.at);for(let i of n.receipts)i(e)}#d(t){this.#c=
this.#c*Zn+1,this.#l=this.#l*Zn+(t?0:1)}detectLosses(t){let e=Math.max(this.rttS,this.#e)*1.125+2*this.jitterS+.002;for(let[n,i]of this.#i){if(n>this.#r||t-i.at<=
e)break;this.#h(n,!1)}for(let[n,i]of this.#s){let s=n<this.#r;if(this.#s.size<=vs&&!(s&&t-i>e+ks))break;this.#s.delete(n),s&&this.#d(!1)}}probeDue(t){let e=this.
rttS+4*this.#t+bs,n=Math.max(e,Math.min(e*2**this.#a,ws));return!this.#i.size||t-this.#o<n?!1:(this.#o=t,this.#a++,this.linkIsReliable||this.giveUp(2),!0)}giveUp(t=this.#i.
size){for(let e of[...this.#i.keys()].slice(0,t))this.#h(e,!1)}};var Es=1.25,Ce=4096,Ss=48*1024,As=256,Ue=class{constructor(t,e,n,i){this.mailroom=e;this.#t=Uint8Array.of(Rt.DATA,...t),this.recovery=new Ne(n),this.heardAt=this.#s=
i}mailroom;channels=[];urgent=[];recovery;reason=null;heardAt;#t;#e=new We;#n=new Float64Array(Ce).fill(-1);#i=-1;#s;handle(t,e){if(this.reason||!Wt(t,this.#t))
return;let n=new U(t,this.#t.length),i=n.varint();if(i<=this.#i-Ce||this.#n[i%Ce]===i)return;this.#n[i%Ce]=i,this.#i=Math.max(this.#i,i),this.heardAt=e;let s=!1;
for(;n.left;){let o=n.byte();if(o===k.PADDING)break;if(s||=o!==k.ACK,o===k.ACK)this.recovery.readAck(n,e);else if(o===k.CLOSE){this.reason={cause:on[n.byte()]??
"closed",text:gt.decode(n.sized())};return}else if(o>=k.SEGMENT&&o<=k.FRAGMENT){if(!this.channels[n.byte()]?.read(o,n))return}else if(o!==k.PING)throw new p(`se\
nt the unknown frame type ${o}`)}this.#e.accept(i,s,e)}poll(t){let e=this.mailroom.limits.timeout_s;if(t-this.heardAt>e&&(this.reason??={text:`nothing heard for\
 ${e} s`,cause:"timeout"}),this.reason)return[];this.recovery.detectLosses(t);let n=this.recovery.probeDue(t)||t-this.#s>=Math.min(Es,e/4),i=[];for(;;){let s=this.#r(),
o=s.length,a=o+this.mailroom.payloadBytes+H,l=[];for(let c of this.urgent)c.write(s,a,l);if(this.recovery.flightBytes<Ss)for(let c of this.channels)c.write(s,a,
l);n&&s.length===o&&s.byte(k.PING);let h=s.length>o;if(!h&&!this.#e.due)return i;i.length||this.#e.write(s,a+an,t),h&&(this.recovery.sent(this.recovery.nextSequence,
{at:t,sizeBytes:s.length,receipts:l}),this.#s=t),i.push(this.#o(s)),n=!1}}goodbye({text:t,cause:e}){let n=this.#r().byte(k.CLOSE).byte(on.indexOf(e));return this.#o(
n.sized(st.encode(t).subarray(0,As)))}#r(){return new E().bytes(this.#t).varint(this.recovery.nextSequence)}#o(t){return this.recovery.nextSequence++,t.finish()}};
function ti(r){return r-Qn-an-H}var ei=4*2**20,Ts=64,xs=8,Pt=class extends pt{#t=new E;#e=0;#n=0;#i=0;#s=new Map;#r=[];#o=0;#a=new Map;#l=new E;get#c(){return this.#e+this.#t.length}get flushed(){
return this.#i===this.#c}send(t){let e=this.mailroom.limits;O(t.length,e,"reliable_to_server_bytes"),O(this.#c-this.#i,e,"unacknowledged_bytes"),this.#t.varint(
2*t.length).bytes(t)}write(t,e,n){for(;;){let i=this.#u(e-t.length-H);if(!i)return;t.byte(k.SEGMENT).byte(this.number).varint(i.offset).sized(i.data),n.push(s=>s?
this.#h(i):this.#r.push(i))}}#u(t){if(this.#r.length)return this.#r[0].data.length<=t?this.#r.shift():void 0;let e=this.#n,n=Math.min(this.#c,this.#i+ei)-e;if(n<=
0||t<Math.min(n,Ts))return;this.#n+=Math.min(n,t);let i=this.#t.finish(),s=this.#n-this.#e,o=i.slice(e-this.#e,s);return 2*s>=i.length&&(this.#t=new E().bytes(i.
subarray(s)),this.#e=this.#n),{offset:e,data:o}}#h({offset:t,data:e}){this.#s.set(t,e.length);for(let n=this.#s.get(this.#i);n;n=this.#s.get(this.#i))this.#s.delete(
this.#i),this.#i+=n}read(t,e){t!==k.SEGMENT&&this.unexpected(t);let n=e.varint(),i=e.sized();if(n>this.#o+ei)throw new p("sent reliable data beyond the window");
n>=this.#o&&i.length&&this.#a.set(n,i);for(let s=this.#a.get(this.#o);s;s=this.#a.get(this.#o))this.#a.delete(this.#o),this.#o+=s.length,this.#l.bytes(s);return this.#d(),
!0}#d(){let t=new U(this.#l.finish()),e=0;for(;Ms(t);){let n=t.varint();if(n%2)throw new p("sent a message by a side channel that this client never opened");if(O(
n/2,this.mailroom.limits,"reliable_to_client_bytes",p),n/2>t.left)break;this.mailroom.inbox.push([this.name,t.take(n/2)]),e=t.position}e&&(this.#l=new E().bytes(
t.data.subarray(e)))}};function Ms({data:r,position:t,left:e}){return e>=xs||r.subarray(t).some(n=>n<128)}var Os=256*1024,Rs=128,Ps=8,Fe=class extends pt{newestOnly=!1;accept=null;#t=[];#e=0;#n=0;#i=-1;#s=new Map;send(t){for(O(t.length,this.mailroom.limits,"unreliab\
le_bytes");this.#e>Os;)this.#r();this.#t.push({number:this.#n++,data:t,written:0}),this.#e+=t.length+H}#r(){this.#e-=(this.#t.shift()?.data.length??0)+H}write(t,e){
for(;this.#t.length;){let n=this.#t[0],{number:i,data:s,written:o}=n,a=e-t.length-H,l=s.length<=this.mailroom.payloadBytes,h=l?s.length:Math.min(s.length-o,Math.
max(a,Rs));if(h>a)return;t.byte(l?k.MESSAGE:k.FRAGMENT).byte(this.number),(this.newestOnly||!l)&&t.varint(i),l||t.varint(s.length).varint(o),t.sized(s.subarray(
o,o+h)),n.written+=h,n.written===s.length&&this.#r()}}read(t,e){if(t===k.MESSAGE)return this.#o(this.newestOnly?e.varint():0,e.sized());t!==k.FRAGMENT&&this.unexpected(
t);let[n,i,s,o]=[e.varint(),e.varint(),e.varint(),e.sized()];if(O(i,this.mailroom.limits,"unreliable_bytes",p),s+o.length>i)throw new p("sent a fragment that do\
es not fit its message");let a=this.#s.get(n)??new Map;if(this.#s.set(n,a.set(s,o)),[...a.values()].reduce((h,c)=>h+c.length,0)<i){for(let h of[...this.#s.keys()].
slice(0,-Ps))this.#s.delete(h);return!0}this.#s.delete(n);let l=new E;for(let h of z(a.keys()))l.bytes(a.get(h));return this.#o(n,l.finish())}#o(t,e){return this.
accept?this.accept(e):((!this.newestOnly||t>this.#i)&&this.mailroom.inbox.push([this.name,e]),this.#i=Math.max(this.#i,t),!0)}};var _s=16,Is=6,Ls=.05,Ds=1,Ws=.02,ln=.25,_t=class{#t=[];#e;#n;#i=-1/0;#s;constructor(t,e){this.#e=this.#n=t-e,this.#s=e}ask(t){if(t-this.#i<(this.#t.length<Is?Ls:
Ds))return null;this.#i=t;let e=new E;return e.view(8).setFloat64(0,t,!0),e.finish()}answer(t,e){if(t.length!==16)throw new p("sent a malformed clock sample");let[
n,i]=[0,8].map(a=>rt(t).getFloat64(a,!0)),s={rttS:e-n,offsetS:i-(n+e)/2};Math.abs(s.offsetS-this.#e)>s.rttS/2+ln&&(this.#t=[]),_(this.#t,s,_s);let o=[...this.#t].
sort((a,l)=>a.rttS-l.rttS).slice(0,Math.max(this.#t.length/3,1));this.#e=z(o.map(({offsetS:a})=>a))[o.length>>1],this.#t.length===1&&(this.#n=Math.max(this.#n,this.#e))}timeS(t){
let e=this.#e-this.#n,n=(t-this.#s)*(e<-ln?.9:Ws);return this.#n+=e>ln?e:P(e,-n,n),this.#s=t,t+this.#n}};var Ns=109,Cs=25,Us=8,Fs=4;function ni(r){let t=new Uint8Array(Ns);return t.set([Rt.INIT,...st.encode("tickwire")]),t.set(r,Cs),t}function ii(r,t){let e=Uint8Array.
of(Rt.ACCEPT,...t.subarray(0,Us));return r.length===e.length+Fs&&Wt(r,e)?r.subarray(e.length):null}var Bs=.5,$s=.2,js=4,Ks=8192,hn=class{nonce=crypto.getRandomValues(new Uint8Array(32));link=null;waiting=[];fault=null;refused=!1;abandoned=!1;openedAt=1/0;initAt=-1/0},
Be=class{constructor(t,e,n){this.dial=t;this.mailroom=e;this.wake=n}dial;mailroom;wake;connection=null;fault="";refused=!1;bytesSent=0;bytesReceived=0;#t=null;#e=-1/0;get transport(){
return this.#t?.link?.transport??""}#n(){let t=new hn;return this.dial({opened(e){t.abandoned?e.close():t.link=e},received:e=>{t.waiting.length<Ks&&t.waiting.push(
e),this.wake()},lost:(e,n=!1)=>{Object.assign(t,{fault:e,refused:n}),this.wake()}}),t}receive(t,e){!this.#t&&t>=this.#e&&(this.#t=this.#n());let n=this.#t;if(n){
n.link&&(n.openedAt=Math.min(n.openedAt,t));for(let i of n.waiting.splice(0)){this.bytesReceived+=i.length;let s=this.connection?null:ii(i,n.nonce);if(s?this.connection=
new Ue(s,this.mailroom,n.link?.reliable??!1,t):this.connection?.handle(i,t),this.connection&&e(this.connection),n.abandoned)return}!this.connection&&t-n.openedAt>
js&&(n.fault??="the link opened, but was silent"),n.fault!==null&&(this.fault=n.fault,this.refused=n.refused,this.connection?this.connection.reason??={text:"the\
 link was lost",cause:"timeout"}:this.startOver(t+Bs))}}poll(t){let e=this.#t;this.connection?this.send(this.connection.poll(t)):e?.link&&t-e.initAt>=$s&&(e.initAt=
t,this.send([ni(e.nonce)]))}send(t){for(let e of t)this.bytesSent+=e.length,this.#t?.link?.send(e)}startOver(t){this.#t&&(this.#t.abandoned=!0),this.#t?.link?.close(),
this.connection?.recovery.giveUp(),this.#t=this.connection=null,this.#e=t}};var zs=64,si=64,Hs=65535;function ai({quickMatch:r,newMatch:t,code:e,spectate:n=!1}){if(typeof n!="boolean")throw new m("spectate must be true or false");if([r,
t,e].filter(a=>a!=null).length>1)throw new m("give only one of quickMatch, newMatch and code");if(e!=null){if(typeof e!="string")throw new m("code must be a str\
ing");return{spectate:n,code:[...e.replace(/\s/g,"")].slice(0,zs).join("")}}if(t!=null){if(ri("newMatch",t,["private","settings"]),n)throw new m("a new match ha\
s nobody to watch; give a spectator its code");return{spectate:n,is_new:!0,is_private:!!t.private,settings:oi(t.settings)}}ri("quickMatch",r??{},["settings","pa\
rty","partySize"]);let{settings:i,party:s="",partySize:o=1}=r??{};if(typeof s!="string"||[...s].length>si)throw new m(`party must be a string of at most ${si} c\
haracters`);if(!Number.isInteger(o)||o<1||o>Hs)throw new m("partySize must be a positive whole number");if(!!s.trim()!=o>1)throw new m('a party needs both a wor\
d and a size of 2 or more: { party: "otters", partySize: 2 }');if(n&&o>1)throw new m("spectators form no party; give each of them the match's code");return{spectate:n,
settings:oi(i),party:s,size:o}}function ri(r,t,e){if(t.constructor!==Object)throw new m(`${r} must be a plain object`);let n=Object.keys(t).find(i=>!e.includes(
i));if(n!==void 0)throw new m(`${r} has no option ${n}; it has ${e.join(", ")}`)}function oi(r={}){if(r?.constructor!==Object)throw new m("settings must be a pl\
ain object");let t=Object.fromEntries(Object.entries(r).filter(([,e])=>e!==void 0));return b(t),t}var Gs=2,li=64,hi=32,Ys=2,Vs=3,Xs=0,L={HELLO:0,CHALLENGE:1,RESUME:2,RESUMED:3,LOG_IN:4,WELCOME:5,MAP:7,NET_SPEED:8,LOADED:9,RESTARTED:10,PLACED:11,QUEUED:12},$e=class{constructor(t,e,n,i,s){
this.options=t;this.handlers=n;this.onSchema=s;let{name:o="",token:a="",options:l={},netSpeedBytesS:h=1,version:c=""}=t;if(typeof o!="string"||[...o].length>li)
throw new m(`name must be a string of at most ${li} characters`);if(typeof a!="string")throw new m("token must be a string");if(!Number.isInteger(h)||h<1)throw new m(
"netSpeedBytesS must be above 0");if(l?.constructor!==Object)throw new m("options must be a plain object");if(typeof c!="string"||[...c].length>hi)throw new m(`\
version must be a string of at most ${hi} characters`);b(l),this.wish=ai(t),this.dialer=new Be(e,this,i),this.routes.set("clock",d=>this.clock?.answer(d,this.now)),
this.routes.set("session",d=>this.#u(A(d)))}options;handlers;onSchema;limits=Jn;inbox=[];dialer;routes=new Map;onMap=()=>{};now=-1/0;clock=null;playerId=0;code=null;isMoving=!1;wish;map={
name:"",settings:{},value:null};connected=!1;reason=null;finished=!1;#t=[];#e=[];#n=null;#i=null;#s=0;#r=null;get payloadBytes(){return ti(Math.min(this.limits.
datagram_bytes,qn))}channel(t){let e=this.#t.find(n=>n.name===t);if(!e)throw new p(`has no channel ${t}`);return e}receive(t){this.now=Math.max(t,this.now),this.#i||
(this.#r??=this.now+this.limits.timeout_s),this.dialer.receive(this.now,e=>{e.channels.length||this.#o(e);for(let[n,i]of this.inbox.splice(0)){if(this.reason)return;
n==="control"?this.#a(A(i),e):this.routes.get(n)?.(i)}})}#o(t){t.channels=t.urgent=[new Pt(0,"control",this)],t.channels[0].send(b([L.HELLO,Gs,null,this.options.
version]))}#a([t,...e],n){if(t===L.CHALLENGE&&this.#n)this.#i=e,n.channels[0].send(b([L.RESUME,e[0],this.#n[1]]));else if(t===L.CHALLENGE&&!this.connected)this.#i&&
this.handlers.emit("resumed",!1),this.#i=e,this.#c(this.#i),this.#l(n);else if(t===L.RESUMED&&this.#n&&!this.connected)this.#l(n),this.handlers.emit("resumed",!1);else if(t===
L.RESTARTED&&this.#i&&!this.connected)this.playerId=0,this.#s++,this.isMoving||=e[0]===!0,this.isMoving||this.handlers.emit("resumed",!0),this.reason||this.#c(this.#i),
this.reason||this.#l(n);else throw new p(`sent the login message ${t} out of turn`)}#l(t){t.urgent=[t.channels[0],...this.#e],t.channels=[t.channels[0],...this.#t],
this.connected=!0,this.#r=null}#c([t,e,,n,i,s,o]){let a=[["session",Le.RELIABLE,1],...s];this.limits=i,this.#t=a.map(([y,R],D)=>R===Le.RELIABLE?new Pt(D+1,y,this):
Object.assign(new Fe(D+1,y,this),{newestOnly:R===Le.NEWEST})),this.#e=this.#t.filter((y,R)=>a[R][2]===Xs),this.clock=n===null?null:new _t(n,this.now),this.onSchema(
e,o);let{name:l="",token:h="",options:c={},netSpeedBytesS:d}=this.options,u=this.code===null?this.wish:{code:this.code,spectate:this.wish.spectate},f=b([L.LOG_IN,
t,0,l,h,c,this.#n,u]);try{O(f.length,i,"before_login_bytes")}catch(y){y instanceof N&&this.close({text:`the login of ${y.message}`,cause:"limit"});return}this.channel(
"session").send(f),d&&this.channel("session").send(b([L.NET_SPEED,d]))}#u([t,...e]){if(t===L.WELCOME)[this.playerId]=this.#n=e.slice(1);else if(t===L.MAP)this.#m(
...e);else if(t===L.PLACED)this.#d(...e);else if(t===L.QUEUED)this.#h(...e);else throw new p(`sent the login message ${t} out of turn`)}#h(t,e,n,i){this.handlers.
emit("queued",{position:t,waiting:e,missing:n,note:i})}#d(t,e){let{isMoving:n}=this;this.clock=new _t(e,this.now),this.code=t,this.isMoving=!1,n&&this.handlers.
emit("moved",t)}async#m(t,e,n){let i=++this.#s;this.onMap();try{let s=this.options.loadMap?.(e,n)??null;if(s instanceof Promise&&(s=await s),i!==this.#s||this.reason)
return;this.map={name:e,settings:n,value:s},this.channel("session").send(b([L.LOADED,t])),this.handlers.emit("mapLoaded",e)}catch(s){if(i!==this.#s)return;this.
handlers.report(s),this.close({text:`the client could not load the map "${e}": ${s}`,cause:"error"})}}send(){let t=this.connected&&this.playerId&&this.clock?.ask(
this.now);t&&this.channel("clock").send(t),this.dialer.poll(this.now),this.reason?this.#f(this.reason):this.#p()}#p(){let{dialer:t,now:e}=this,n=t.connection?.reason;
t.refused?this.close({text:t.fault,cause:"refused"}):n&&!this.#y(n)?this.close(n):e>=(this.#r??1/0)?this.close({text:`no answer from the server${t.fault&&`: ${t.
fault}`}`,cause:"timeout"}):n&&this.#b(n)}#y({cause:t}){let e=t==="timeout"&&(this.limits.resume_s>0||this.isMoving);return(this.#n!==null||this.#i?.[3]===null)&&
(e||t==="moved")}#b(t){let{dialer:e,now:n,limits:i}=this,s=t.cause==="moved";s&&e.connection&&e.send([e.connection.goodbye(t)]),e.startOver(n),this.connected&&(this.
connected=!1,this.isMoving||=s,this.#r=n+Math.max(i.resume_s,this.isMoving?i.login_s:0),this.isMoving||this.handlers.emit("reconnecting"))}close(t){this.reason||
(this.reason=t,this.connected=!1,this.#r=this.now+Ys,this.dialer.poll(this.now),this.#f(t),this.handlers.emit("disconnected",t),this.handlers.clear())}#f(t){let e=this.
dialer.connection;(!(!e?.reason&&e?.channels.some(i=>!i.flushed))||t.cause==="protocol"||this.now>=(this.#r??0))&&this.finish()}finish(){let{connection:t}=this.
dialer;for(let e=0;e<Vs&&t&&this.reason;e++)this.dialer.send([t.goodbye(this.reason)]);this.dialer.startOver(1/0),this.finished=!0}};var je=class{#t;#e;constructor(t,e){this.#t=t,this.#e=e}get tick(){let t=this.#e();if(!t)return 0;let{stepper:e,tick:n}=t.prediction.predictor;return e.call?.worldTick??
t.replica.worldTickAt(n)}get replaying(){return this.#e()?.prediction.predictor.stepper.replaying??!1}get paused(){return this.#e()?.replica.beat.paused??!1}get players(){
return[...this.#e()?.population.players.values()??[]]}get map(){return this.#t.map.value}get mapName(){return this.#t.map.name}get settings(){return this.#t.map.
settings}#n(t=[],e){let n=e===void 0?void 0:this.#e()?.catalog.under(e);return[...t].filter(({layout:i})=>n?.includes(i)??!0)}#i(t=[]){let e=[...this.#e()?.prediction.
predictor.spawns.waiting??[]].map(({entity:n})=>n);return[...t,...e].filter(({alive:n})=>n)}all(t){return this.#n(this.#i(this.#e()?.population.entities.values()),
t).map(({actor:n})=>n)}drawn(t){return this.#n(this.#e()?.prediction.drawn,t).map(({actor:n})=>n.smoothed)}get(t){let e=this.#e()?.population.entities.get(t)??this.#i().
find(n=>n.id===t);return e?.alive?e.actor:null}one(t){let e=this.all(t);if(e.length!==1)throw new m(`expected one ${t}, but ${e.length} are in view`);return e[0]}mine(t){
return this.#n(this.#i(this.#e()?.replica.publisher.mine),t).filter(n=>n.isMine).sort((n,i)=>Number(i.isPawn)-Number(n.isPawn)||nn(n,i))[0]?.actor??null}player(t){
return this.#e()?.population.players.get(t)??null}random(){return this.#e()?.prediction.predictor.stepper.call?.random()??Math.random()}uniform(t,e){return t+(e-
t)*this.random()}randint(t,e){let n=e-t+1;if(![t,n].every(Number.isSafeInteger)||n<1)throw new m(`randint takes two whole numbers, the lower first; not ${t} and\
 ${e}`);for(let i=2**n.toString(2).length;;){let s=Math.floor(this.random()*i);if(s<n)return t+s}}choice(t){if(!t.length)throw new m("choice needs something to \
choose from");return t[this.randint(0,t.length-1)]}rewind(t,e){let n=this.#e()?.prediction;return n?n.stage.rewind(t?.id===this.#t.playerId,n.viewTick,e):e()}spawn(t,e={},{
owner:n,parent:i}={}){let s=this.#e();if(!s)throw new m("world.spawn is for a simulate or step function");let{game:o,layouts:a}=s.catalog,l=a.find(c=>c.name===t)??
J(o,"actor class",t,a),h=(i?i.owner:n)?.id??0;return s.prediction.stage.spawn(l,e,h,Math.max(i?.id??0,0)).actor}despawn(t){this.#e()?.prediction.stage.despawn(xn(
t))}};var ci=16,qs=.5,Qs=.1,di=["queued","joined","spectating","moved","spawned","despawned","playerJoined","playerLeft","mapLoaded","snapshot","block","reconnecting",
"resumed","disconnected"],Ke=class{world;joined;codebook=new Nt;maxRewindS;predicting=!0;interpolating=!0;#t;#e;#n;#i;#s=null;#r=[];#o=null;#a=-1/0;#l=!1;constructor(t){
if(this.maxRewindS=t.maxRewindS??qs,!(this.maxRewindS>=0))throw new m("maxRewindS must be 0 or more");this.#t=t.clock??(()=>performance.now()/1e3),this.#e=new Lt(
t.onError??(i=>console.error(i)));let e=()=>{let i=this.#t();this.#l||i-this.#a>Qs&&i-this.#n.now>ci/2e3&&this.#u()},n=t.dial??pn(t);this.#n=new $e(t,n,this.#e,
t.clock?()=>{}:e,this.#c.bind(this)),this.world=new je(this.#n,()=>this.#s),this.joined=new Promise((i,s)=>{this.#e.add("joined",i),this.#e.add("spectating",()=>i(
null)),this.#e.add("disconnected",({text:o,cause:a})=>{this.#s?.end(`disconnected: ${o}`),s(new(a==="refused"?G:W)(o))})}),this.joined.catch(()=>{}),t.clock||(this.#i=
setInterval(e,ci)),(t.leaveWithPage??!0)&&globalThis.addEventListener?.("pagehide",this.#m)}#c(t,e){if(this.#s){let i=this.#n.isMoving?"the client moved to anot\
her match":"the server restarted from a save";this.#s.end(i),this.#s.clear(),this.#o=this.controls}let n=new Ie(t,e,this.#n,this);this.#s=n;for(let i of this.#r.
splice(0))this.#e.guard(()=>i(n.catalog));this.#e.guard(()=>n.prediction.setControls(this.#o))}get player(){return this.#s?.replica.player??null}get code(){return this.#n.
code}get spectating(){return!this.reason&&(this.#s?.isWatching??!1)}get reason(){return this.#n.reason}get serverTimeS(){return this.#n.clock?.timeS(this.#n.now)??
0}get controls(){return this.#s?this.#s.prediction.controls:this.#o}set controls(t){this.#s?.prediction.setControls(t),this.#o=t}get stats(){let{transport:t,bytesSent:e,
bytesReceived:n,connection:i}=this.#n.dialer,{predictor:s,tickS:o=0,ahead:a,behind:l}=this.#s?.prediction??{},h=s?.corrections??0,{rttS:c=0,loss:d=0}=i?.recovery??
{},[u,f]=[a?.offset??0,0-(l?.offset??0)].map(y=>y*o*1e3);return{transport:t,rttMs:c*1e3,loss:d,bytesSent:e,bytesReceived:n,corrections:h,leadMs:u,delayMs:f}}update(){
if(this.#l)throw new m("update() was called from inside an update");this.#a=this.#t(),this.#u()}#u(){let t=this.#n;this.#l=!0;try{t.finished||t.receive(this.#t()),
!t.reason&&t.clock&&this.#s?.update(),t.finished||t.send()}catch(e){let n=e instanceof p?e.message:`sent something unreadable (${e})`;t.close({text:`protocol er\
ror: the server ${n}`,cause:"protocol"}),t.finish()}this.#l=!1,t.finished&&this.#p()}#h(t){this.#s?t(this.#s.catalog):this.#r.push(t)}#d(t,e,n){return this.#e.add(
n?.drawn?wt(t):t,e)}on(t,e,n){if(!di.includes(t))throw new m(`there is no event ${t}; there are ${di.join(", ")}`);if(n?.drawn&&t!=="spawned"&&t!=="despawned")throw new m(
`drawn is for calls, messages, changes, spawned and despawned; ${t} is not drawn`);return this.#d(t,e,n)}onChange(t,e,n,i){return this.#h(s=>{let{fields:o}=s.under(
t)[0];return o.some(a=>a.name===e)||J(t,"field",e,o)}),this.#d(Tt(t,e),n,i)}onCall(t,e,n,i){return this.#h(s=>{let o=s.under(t)[0].calls.filter(({toServer:a})=>!a);
return o.some(a=>a.name===e)||J(t,"call to clients",e,o)}),this.#d(qe(t,e),n,i)}onMessage(t,e,n){return this.#h(i=>i.message(t)),this.#d(Qe(t),e,n)}predict(t,e={}){
let n=yn(e);this.#h(i=>bn(i,t,n)),this.codebook.add(t,n)}send(t,e={},{reliable:n=!0}={}){if(this.#n.wish.spectate)throw new m("a spectator sends no calls or mes\
sages");if(!this.#s?.replica.player)throw new m("the client has not joined; await client.joined first");this.#s.post.message(t,e,n)}upload(t,e=""){if(this.#n.wish.
spectate)throw new m("a spectator uploads nothing");if(!this.player||this.reason)throw new m("the client is not in the game; await client.joined first");if(!this.#s?.
bulk)throw new m("the game has no bulk channel; add Bulk() to its services");return this.#s.bulk.outbox.add(t,e)}close(t="the player left"){this.#n.close({text:t,
cause:"closed"}),this.#n.finished&&this.#p()}#m=()=>{this.close(),this.#n.finish()};#p(){clearInterval(this.#i),globalThis.removeEventListener?.("pagehide",this.#m)}};function Bh(r={}){return new Ke(r)}export{v as FieldError,N as LimitError,p as ProtocolError,G as Refused,bt as RequestFailed,W as TickwireError,m as UsageError,Bh as connect};
