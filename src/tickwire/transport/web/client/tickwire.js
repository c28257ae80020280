// The tickwire browser client, built from clients/js. MIT licence.
var M=class extends Error{name="TickwireError"},b=class extends M{name="FieldError"},L=class extends M{name="LimitError"},p=class extends M{name="UsageError"},u=class extends M{name="\
ProtocolError"},j=class extends M{name="Refused"},et=class extends M{name="RequestFailed"};var dt=class{constructor(t){this.report=t}report;#t=new Map;add(t,e){return this.#t.set(t,[...this.#t.get(t)??[],e]),()=>{this.#t.set(t,this.#t.get(t)?.filter(n=>n!==
e)??[])}}emit(t,...e){for(let n of this.#t.get(t)??[])this.guard(()=>n(...e))}clear(){this.#t.clear()}guard(t){try{t()}catch(e){this.report(e)}}};function ke(i,t){let e=new WebSocket(i),n=setTimeout(()=>e.close(),5e3);e.binaryType="arraybuffer",e.onmessage=({data:r})=>t.received(new Uint8Array(r)),e.onclose=
({code:r})=>{clearTimeout(n),t.lost(`the WebSocket to ${i} closed with code ${r}`)},e.onopen=()=>{clearTimeout(n),t.opened({transport:"websocket",reliable:!0,send(r){
e.readyState===e.OPEN&&e.bufferedAmount<1048576&&e.send(r)},close:()=>e.close()})}}var z=new TextEncoder,nt=new TextDecoder("utf-8",{ignoreBOM:!0});function mt(i){return Uint8Array.from(i.match(/../g)??[],t=>Number.parseInt(t,16))}function ft(i,t){
return t.every((e,n)=>i[n]===e)}function K(i){return new DataView(i.buffer,i.byteOffset,i.length)}var g=class{length=0;#t=new Uint8Array(64);#e(t){if(this.length+
t>this.#t.length){let e=new Uint8Array(Math.max(2*this.#t.length,this.length+t));e.set(this.#t),this.#t=e}return this.length+=t,this.length-t}byte(t){let e=this.#e(
1);return this.#t[e]=t,this}bytes(t){let e=this.#e(t.length);return this.#t.set(t,e),this}view(t){let e=this.#e(t);return new DataView(this.#t.buffer,e,t)}varint(t){
let e=t;for(;e>=128;e=Math.floor(e/128))this.byte(e%128+128);return this.byte(e)}sized(t){return this.varint(t.length).bytes(t)}finish(){return this.#t.subarray(
0,this.length)}},T=class{constructor(t,e=0){this.data=t;this.position=e}data;position;get left(){return this.data.length-this.position}byte(){if(this.left<1)throw new u(
"sent a frame that is cut short");return this.data[this.position++]}take(t){if(t>this.left)throw new u("sent a frame that is cut short");return this.position+=t,
this.data.subarray(this.position-t,this.position)}varint(){let t=0;for(let e=0;e<56;e+=7){let n=this.byte();if(t+=(n&127)*2**e,n<128)return t}throw new u("sent \
a number longer than 8 bytes")}sized(){return this.take(this.varint())}};var Ve=2500,qe=100,rt=256;async function Ee(i,t){if(typeof WebTransport>"u")throw new Error("there is no WebTransport here; it needs a recent browser, and a pag\
e from https or localhost");let[e,n]=i.replace(/^wt:/,"https:").split("#key="),r=new WebTransport(e,n?{serverCertificateHashes:[{algorithm:"sha-256",value:mt(n)}]}:
{}),s=r.closed.then(()=>"the WebTransport session was closed",String),o=setTimeout(()=>r.close(),Ve);await r.ready.finally(()=>clearTimeout(o));let a=Object.assign(
r.datagrams,{incomingHighWaterMark:rt,incomingMaxBufferedDatagrams:rt,outgoingHighWaterMark:rt,outgoingMaxBufferedDatagrams:rt}),l=(a.createWritable?.()??a.writable).
getWriter();t.opened({transport:"webtransport",reliable:!1,send(h){(l.desiredSize??-1/0)>-rt&&l.write(h).catch(Se)},close:()=>{setTimeout(()=>r.close(),qe)}});let c=Xe(
a.readable.getReader(),t).catch(Se);Promise.all([s,c]).then(([h])=>t.lost(h))}async function Xe(i,t){for(let e=await i.read();!e.done;e=await i.read())t.received(
e.value)}function Se(){}var Je=2e3,Ae=["auto","webtransport","websocket"];function xe({url:i=globalThis.location?.origin,transport:t="auto"}){if(!Ae.includes(t))throw new p(`transport \
is one of ${Ae}, not ${t}`);if(!/^(https?|wss?|wt):\/\/[^/]/.test(i))throw new p(`url must start with http://, https://, ws://, wss:// or wt://, not ${i}`);let e=i.
startsWith("wt:")?i:null,n=new URL(i.replace(/^ws/,"http").replace(/#.*/,"")),r=t!=="webtransport"&&!e,s=!1;async function o(a){let{webtransport:l,refusal:c}=e?
{webtransport:e,refusal:""}:await Qe(n);if(c)return a.lost(c,!0);if(!r||l&&t==="auto"&&!s)try{if(!l)throw new Error(`${n} offers no WebTransport`);return s=!0,await Ee(
l,{...a,received(h){s=!1,a.received(h)}})}catch(h){if(!r)throw h}ke(n.href.replace(/^http/,"ws"),a)}return a=>{o(a).catch(l=>a.lost(String(l)))}}async function Qe(i){
try{let t=`${i.origin}${i.pathname.replace(/\/$/,"")}/tickwire.json`,e=globalThis.location?`?origin=${encodeURIComponent(location.origin)}`:"",n=await fetch(t+e,
{signal:AbortSignal.timeout(Je)}),r=await n.text();return n.status===403&&r.includes("?origins=")?{refusal:r.trim()}:{...JSON.parse(r)}}catch{return{}}}var pt=new DataView(new ArrayBuffer(8));function W(i){return Number.isSafeInteger(Number(i))?Number(i):i}function yt(i){return pt.setBigInt64(0,BigInt(i)),pt.getFloat64(
0)}function ve(i){return pt.setFloat64(0,i),W(pt.getBigInt64(0))}var Re=256,G=class{constructor(t){this.value=t}value};function w(i,t=new g){return ne(t,i,0),t.finish()}function A(i){let t=new T(i),e=_e(t,0);if(t.left)throw new u(
"sent bytes after the end of a message");return e}function ne(i,t,e){if(e>Re)throw new b("a value is nested too deeply to be sent");if(t==null)i.byte(192);else if(typeof t==
"boolean")i.byte(t?195:194);else if(typeof t=="bigint"||Number.isSafeInteger(t)&&!Object.is(t,-0))Ze(i,BigInt(t));else if(typeof t=="number"||t instanceof G)i.byte(
203).view(8).setFloat64(0,t instanceof G?t.value:t);else if(typeof t=="string"){let n=z.encode(t);bt(i,n.length,32,160,217,218).bytes(n)}else if(t instanceof Uint8Array)
bt(i,t.length,0,0,196,197).bytes(t);else if(Array.isArray(t)){bt(i,t.length,16,144,0,220);for(let n of t)ne(i,n,e+1)}else if([Object.prototype,null].includes(Object.
getPrototypeOf(t))){let n=Object.entries(t);bt(i,n.length,16,128,0,222);for(let r of n.flat())ne(i,r,e+1)}else throw new b(`${String(t)} is not plain data, so i\
t cannot be sent`)}function bt(i,t,e,n,r,s){return t<e?i.byte(n+t):t<256&&r?i.byte(r).byte(t):t<65536?i.byte(s).view(2).setUint16(0,t):(i.byte(s+1),i.view(4).setUint32(
0,t)),i}function Ze(i,t){if(t>=-32n&&t<128n){i.byte(Number(t)&255);return}let e=t<0n?BigInt.asIntN:BigInt.asUintN,n=[8,16,32,64].findIndex(r=>e(r,t)===t);if(n<0)
throw new b(`${t} does not fit in 64 bits`);i.byte((t<0n?208:204)+n);for(let r=(8<<n)-8;r>=0;r-=8)i.byte(Number(t>>BigInt(r)&0xffn))}function _e(i,t){if(t>Re)throw new u(
"sent a value that is nested too deeply");let e=i.byte(),n=r=>Number(Me(i,r,!1));if(e<128)return e;if(e<144)return Te(i,e-128,t);if(e<160)return re(i,e-144,t);if(e<
192)return nt.decode(i.take(e-160));if(e>=224)return e-256;if(e===192)return null;if(e===194||e===195)return e===195;if(e>=196&&e<=198)return new Uint8Array(i.take(
n(e-196)));if(e===202)return K(i.take(4)).getFloat32(0);if(e===203)return K(i.take(8)).getFloat64(0);if(e>=204&&e<=211)return Me(i,e&3,e>=208);if(e>=217&&e<=219)
return nt.decode(i.take(n(e-217)));if(e===220||e===221)return re(i,n(e-219),t);if(e===222||e===223)return Te(i,n(e-221),t);throw new u(`sent the MessagePack typ\
e ${e}, which this client does not read`)}function Me(i,t,e){let n=K(i.take(1<<t));return t===0?e?n.getInt8(0):n.getUint8(0):t===1?e?n.getInt16(0):n.getUint16(0):
t===2?e?n.getInt32(0):n.getUint32(0):W(e?n.getBigInt64(0):n.getBigUint64(0))}function re(i,t,e){if(t>i.left)throw new u("sent a message that is cut short");return Array.
from({length:t},()=>_e(i,e+1))}function Te(i,t,e){let n=re(i,2*t,e);return Object.fromEntries(Array.from({length:t},(r,s)=>[String(n[2*s]),n[2*s+1]]))}var Y=()=>null,k=class{constructor(t){this.label=t}label;toWire(t){return t}fromWire(t,e){return this.check(t)}wrong(t,e){let n=typeof e=="object"&&e?Object.prototype.
toString.call(e):String(e);throw new b(`${this.label} must be ${t}, not ${typeof e} ${n.slice(0,40)}`)}checkLength(t,e=1/0){if(t>e)throw new b(`${this.label} ha\
s length ${t}, above its max_length of ${e}`)}};function x(i,t){if(i===t)return!0;if(typeof i!="object"||typeof t!="object"||!i||!t)return!1;if(Symbol.iterator in
i&&Symbol.iterator in t){let[e,n]=[[...i],[...t]];return e.length===n.length&&e.every((r,s)=>x(r,n[s]))}return[i,t].every(e=>e.constructor===Object)&&x(Object.entries(
i),Object.entries(t))}var it=class extends k{constructor(e,n){super(e);this.type=n}type;zero(){return new Uint8Array}check(e){return e instanceof Uint8Array||this.wrong("a Uint8Array",
e),this.checkLength(e.length,this.type.max_length),new Uint8Array(e)}},gt=class extends it{zero(){return""}check(t){return typeof t!="string"&&this.wrong("a str\
ing",t),t.length>(this.type.max_length??1/0)&&this.checkLength([...t].length,this.type.max_length),t}},F=class{},B=class extends k{constructor(e,n){super(e);this.
target=n}target;zero(){return null}check(e){return e===null||e instanceof F&&e.$is(this.target)?e:this.wrong(`a ${this.target} or null`,e)}toWire(e){return e instanceof
F&&e.alive?e.id:0}fromWire(e,n){return e?n(e,this.target==="Player"):null}};var P=class extends k{constructor(e,n,r){super(e);this.item=n;this.maxLength=r}item;maxLength;itemsOf(e){return Array.isArray(e)||e instanceof Set?[...e]:this.wrong(
"an array or a Set",e)}build(e){return e}zero(){return this.build([])}check(e){let n=this.itemsOf(e);return this.checkLength(n.length,this.maxLength),this.build(
n.map(r=>this.item.check(r)))}toWire(e){return this.itemsOf(e).map(n=>this.item.toWire(n))}fromWire(e,n){return this.build(e.map(r=>this.item.fromWire(r,n)))}},
wt=class extends P{build(t){return new Set(this.item instanceof B?t.filter(Boolean):t)}},kt=class extends P{constructor(e,n,r,s){super(e,new st(e,[n,r]),s);this.
key=n}key;itemsOf(e){return e instanceof Map?[...e]:this.wrong("a Map",e)}build(e){let n=e;return new Map(this.key instanceof B?n.filter(([r])=>r):n)}},st=class extends k{constructor(e,n){
super(e);this.kinds=n}kinds;zero(){return this.kinds.map(e=>e.zero())}check(e){let n=this.kinds.length;return(!Array.isArray(e)||e.length!==n)&&this.wrong(`an a\
rray of ${n} values`,e),this.kinds.map((r,s)=>r.check(e[s]))}toWire(e){return this.kinds.map((n,r)=>n.toWire(e[r]))}fromWire(e,n){return this.kinds.map((r,s)=>r.
fromWire(e[s],n))}},St=class extends k{constructor(e){super(e.label);this.kind=e}kind;zero(){return null}check(e){return e===null?null:this.kind.check(e)}toWire(e){
return e===null?null:this.kind.toWire(e)}fromWire(e,n){return e===null?null:this.kind.fromWire(e,n)}},Et=class extends k{constructor(e,n){super(e);this.name=e;this.
fields=n}name;fields;#t(e){return Object.fromEntries(this.fields.map((n,r)=>[n.name,e(n,r)]))}zero(){return this.#t(e=>e.default())}check(e){(typeof e!="object"||
!e||Symbol.iterator in e)&&this.wrong("an object",e);let n=this.fields.map(s=>s.name),r=Object.keys(e).find(s=>s!=="$type"&&!n.includes(s));if(r)throw new b(`${this.
label} has no field ${r}; it has ${n.join(", ")}`);return this.#t(s=>{let o=Object.hasOwn(e,s.name)?e[s.name]:void 0;return o===void 0?s.default():s.kind.check(
o)})}toWire(e){return this.fields.map(({name:n,kind:r})=>r.toWire(e[n]))}fromWire(e,n){return this.#t(({kind:r},s)=>r.fromWire(e[s],n))}},At=class extends k{constructor(e,n){
super(e);this.choices=n}choices;#t(e){let n=this.choices.map(({name:s})=>s),r=n.indexOf(e?.$type??"");return r<0?this.wrong(`an object whose $type is one of ${n.
join(", ")}`,e):r}zero(){return this.check({$type:this.choices[0].name})}check(e){let n=this.choices[this.#t(e)];return{$type:n.name,...n.check(e)}}toWire(e){let n=this.#t(
e);return[n,this.choices[n].toWire(e)]}fromWire(e,n){let[r,s]=e;return{$type:this.choices[r].name,...this.choices[r].fromWire(s,n)}}};function S(i,t,e){return Math.min(Math.max(i,t),e)}function C(i){return[...i].sort((t,e)=>t-e)}function $(i,t,e){i.push(t)>e&&i.shift()}function H(i,t){return i.
reduce((e,n,r)=>e+n*t[r],0)}function V(i){let t=Math.sqrt(H(i,i))||1;return i.map(e=>e/t)}var tn=2**52,en=["x","y","z","w"],U=class extends k{size=1;toWords(t){return[this.toWire(t)]}fromWords(t,e){return this.fromWire(t[e],Y)}},xt=class extends U{zero(){
return!1}check(t){return typeof t=="boolean"||t===0||t===1?!!t:this.wrong("a boolean",t)}toWords(t){return[Number(t)]}};function We(i,t,e,n,r){if(e>=n&&e<=r)return e;
let[s,o]=e>r?["above its max",t.max]:["below its min",t.min];if(o===void 0)throw new b(`${i} is ${e}, too far from zero to be sent`);if(!t.clamp)throw new b(`${i}\
 is ${e}, ${s} of ${o}`);return o}var vt=class extends U{constructor(e,n){super(e);this.type=n;this.#t=[n.min,n.max].every(r=>Number.isSafeInteger(r??0))?Number:
BigInt}type;#t;zero(){let{min:e=0,max:n=0}=this.type;return e>0?this.#t(e):this.#t(n>=0?0n:n)}check(e){typeof e!="bigint"&&!Number.isInteger(e)&&this.wrong("a w\
hole number",e);let{min:n=-(2n**63n),max:r=2n**63n-1n}=this.type;return this.#t(We(this.label,this.type,e,n,r))}toWire(e){return W(BigInt(e))}},N=class extends U{constructor(e,n){
super(e);this.type=n;let r=n.step?1/n.step:0;this.scale=Math.abs(r-Math.round(r))<=1e-12*r?Math.round(r):r;let s=n.step?tn*n.step:Number.MAX_VALUE;this.low=Number(
n.min??-s),this.high=Number(n.max??s),this.#t=Math.floor(this.low*this.scale+1e-9)+0,this.#e=Math.ceil(this.high*this.scale-1e-9)+0,this.isRotation=n.type==="qu\
at"}type;scale;low;high;isRotation;#t;#e;zero(){return this.join(this.isRotation?[0,0,0,1]:Array(this.size).fill(S(0,this.low,this.high)))}check(e){let n=this.split(
e).map(s=>(Number.isFinite(s)||this.wrong(this.size>1?"made of finite numbers":"a finite number",s),Number(We(this.label,this.type,s,this.low,this.high))));if(!this.
isRotation)return this.join(n);let r=H(n,n);if(!r)throw new b(`${this.label} is all zeros, which is no rotation`);return this.join(Math.abs(r-1)<1e-9?n:V(n))}#n(e){
return this.scale?e>=this.high?this.#e:e<=this.low?this.#t:Math.floor(e*this.scale+.5):e}#r(e){if(!this.scale)return[...e];let n=e.map(r=>r>=this.#e?this.high:r<=
this.#t?this.low:r/this.scale);return this.isRotation?V(n):n}toWire(e){let n=this.split(e).map(r=>this.#n(r));return this.size>1?n:n[0]}fromWire(e){return this.
join(this.#r((this.size>1?e:[e]).map(Number)))}toWords(e){return this.split(e).map(n=>this.scale?this.#n(n):ve(n))}components(e,n){return this.#r(e.slice(n,n+this.
size).map(this.scale?Number:yt))}fromWords(e,n){return this.join(this.components(e,n))}},Mt=class extends N{split(t){return[t]}join(t){return t[0]}},q=class extends N{constructor(e,n,r){
super(e,n);this.size=r}size;split(e){if(Array.isArray(e)&&e.length===this.size)return e;let n=en.slice(0,this.size);return(typeof e!="object"||!e||Array.isArray(
e))&&this.wrong(`{${n}}`,e),n.map(r=>e[r])}join([e,n,r,s]){return this.size===2?{x:e,y:n}:this.size===3?{x:e,y:n,z:r}:{x:e,y:n,z:r,w:s}}},Tt=class extends U{constructor(e,n){
super(e);this.type=n;this.#t=new Map(Object.entries(n.members))}type;#t;zero(){return this.type.flags?[]:[...this.#t.keys()][0]}check(e){return this.fromWire(this.
toWire(e))}#e(e){return this.#t.get(e)??this.wrong(`one of ${[...this.#t.keys()].join(", ")}`,e)}toWire(e){return this.type.flags?(Array.isArray(e)||this.wrong(
`an array of ${this.type.name} names`,e),W(e.reduce((n,r)=>n|BigInt(this.#e(r)),0n))):this.#e(e)}fromWire(e){let n=[...this.#t];return this.type.flags?n.filter(
([,r])=>BigInt(r)&BigInt(e)).map(([r])=>r):n.find(([,r])=>r===e)?.[0]??this.wrong(`a member of ${this.type.name}`,e)}};function Rt(i,t){let e=n=>Rt(i,n);switch(t.type){case"bool":return new xt(i);case"int":return new vt(i,t);case"float":return new Mt(i,t);case"vec2":return new q(
i,t,2);case"vec3":return new q(i,t,3);case"quat":return new q(i,t,4);case"enum":return new Tt(i,t);case"str":return new gt(i,t);case"bytes":return new it(i,t);case"\
reference":return new B(i,t.target);case"list":case"tuple":return new P(i,e(t.item),t.max_length);case"set":case"frozenset":return new wt(i,e(t.item),t.max_length);case"\
dict":return new kt(i,e(t.key),e(t.value),t.max_length);case"fixed":return new st(i,t.items.map(e));case"optional":return new St(e(t.item));case"struct":return ot(
t.name,t.fields);case"choice":return new At(i,t.items.map(e));default:throw new u(`declares ${i} as ${t.type}, which this client does not know; update it`)}}function ot(i,t){
return new Et(i,Object.entries(t).map(e=>ie(i,...e)))}function ie(i,t,e){let n=Rt(`${i}.${t}`,e),r=e.default===void 0?void 0:A(mt(e.default));return{name:t,kind:n,
press:e.press??!1,default:()=>r===void 0?n.zero():n.fromWire(r,Y)}}function se({type:i,item:t,key:e,value:n,items:r=[],fields:s={}}){let o=[t,e,n,...r,...Object.
values(s)];return i==="reference"||o.some(a=>a&&se(a))}var X={VALID:0,INPUT:1,SIZE:3},oe=class{constructor(t,e){this.name=t;this.lineage=[t,...e.bases],this.controls=e.controls&&ot(e.controls.name,e.controls.fields),
this.#e([0,0]);let n=0;for(let[r,s]of Object.entries(e.fields)){let o=ie(t,r,s),{kind:a}=o,l=a instanceof U?this.#e(a.toWords(o.default())):this.#t(n++,0),{smooth:c=!1,
predicted:h=!1}=s,d=se(s);r.startsWith("_")||this.fields.push({...o,...l,smooth:c,predicted:h,refers:d,shadow:-1})}if(this.controls||this.fields.some(r=>r.predicted)){
this.exact=this.defaults.length;let r=X.SIZE;for(let s of this.fields)s.predicted&&s.kind instanceof N&&s.kind.scale&&(s.shadow=this.exact+r,r+=s.size);this.#e(
Array(r).fill(0))}this.calls=Object.entries(e.calls).map(([r,s],o)=>({name:r,number:o,route:s.route,reliable:s.reliable,toServer:s.route==="server"||s.route==="\
request",parameters:ot(`${t}.${r}`,s.arguments),required:[...Object.values(s.arguments),{default:""}].findIndex(a=>"default"in a),result:s.result?Rt(`the result\
 of ${t}.${r}`,s.result):null}))}name;lineage;parts=[];fields=[];defaults=[];exact=-1;controls;calls;#t(t,e){return this.parts.push({first:t,size:e}),{first:t,size:e}}#e(t){
return this.#t(this.defaults.push(...t)-t.length,t.length)}},_t=class{constructor(t,e){this.game=t;let{actors:n,messages:r,history:s}=e.services.replication;this.
layouts=Object.entries(n).map(o=>new oe(...o)),this.messages=Object.entries(r).map(([o,a])=>ot(o,a.fields)),this.depth=s,this.classBits=32-Math.clz32(Math.max(this.
layouts.length-1,0));for(let{controls:o}of this.layouts)o&&!this.inputs.some(({name:a})=>a===o.name)&&this.inputs.push(o)}game;layouts;messages;inputs=[];depth;classBits;under(t){
let e=this.layouts.filter(({lineage:n})=>n.includes(t));return e.length?e:at(this.game,"actor class",t,this.layouts)}message(t){return this.messages.find(e=>e.name===
t)??at(this.game,"message",t,this.messages)}};function at(i,t,e,n){let r=n.map(s=>s.name).join(", ")||"none";throw new p(`${i} has no ${t} ${e}; it has ${r}`)}var ae=(i,t)=>`change ${i}.${t}`,Wt=class{constructor(t,e){this.population=t;this.handlers=e}population;handlers;mine=new Set;#t=new Map;#e=new Set;#n=[];flush(){
for(let t of[this.#e,this.population.touched]){for(let e of t)e.alive&&this.publish(e);t.clear()}for(let[t,e,n]of this.#n.splice(0))for(let r of t.layout.lineage)
this.handlers.emit(ae(r,e.name),t.actor,n)}publish(t){let{shown:e,confirmed:n,history:r,layout:s}=t,o=r.newest,a=this.#e.delete(t);if(o===e&&!a)return;t.shown=o,
t.isMine?this.mine.add(t):this.mine.delete(t);let l=!e||a||o.objects.some((h,d)=>h!==e.objects[d]);l&&this.#i(t);let c=this.#r(t);for(let h of s.fields){let d=n[h.
name],m=!e||nn(h,e,o);if(!(m||h.shadow>=0||l&&!h.size&&h.refers))continue;let f=rn(h,o,s.exact,c);e&&!h.size&&x(d,f)||(n[h.name]=f,t.held&&h.predicted||(t.actor[h.
name]=f),e&&(m||!h.size)&&this.#n.push([t,h,d]))}}#r(t){return(e,n)=>{let r=n?-e:e;return t.targets.add(r),this.#t.set(r,(this.#t.get(r)??new Set).add(t)),this.
population.find(e,n)}}#i(t){for(let e of t.targets){let n=this.#t.get(e);n?.delete(t)&&!n.size&&this.#t.delete(e)}t.targets.clear()}cameOrWent(t,e){for(let n of this.#t.
get(e?-t:t)??[])this.#e.add(n)}forget(t){this.#i(t),this.mine.delete(t),this.cameOrWent(t.id,!1)}};function nn({first:i,size:t},e,n){if(!t)return e.objects[i]!==
n.objects[i];for(let r=i;r<i+t;r++)if(e.words[r]!==n.words[r])return!0;return!1}function rn(i,{words:t,objects:e},n,r){let{kind:s,first:o,size:a,shadow:l}=i;return a?
l<0||!t[n+X.VALID]?s.fromWords(t,o):s.join(t.slice(l,l+a).map(yt)):e[o]===void 0?i.default():s.fromWire(e[o],r)}function J({words:i}){let t=Number(i[0]),e=t%2**20;return{possessed:(e&1)===1,interval:(e>>1&2047)+1,teleports:e>>12,ownerId:(t-e)/2**20}}var Ot=class{constructor(t){
this.depth=t}depth;versions=[];get newest(){return this.versions[this.versions.length-1]}find(t){let e=this.versions.length-1;for(;e>=0&&this.versions[e].tick>t;)
e--;return e}madeAt(t){let e=this.versions[this.find(t)];return e?.tick===t?e:void 0}confirm(t,e){let n=this.madeAt(t);return n&&(n.heldUntil=Math.max(n.heldUntil,
e)),n!==void 0}store(t){let e=this.find(t.tick);e<0&&this.versions.length||(this.versions.splice(e+1,0,t),this.versions.length>this.depth&&this.versions.shift())}};
function le(i,t,e,n){let r=i.flag(),s=r&&!i.flag(),o=t-i.count()+1;if(s)return n?.confirm(o,t)??!0;let a=r?1/0:o-i.count(),l=r?n?.newest:n?.madeAt(a),c=r?null:e.
parts.map(()=>i.flag()),h=n!==void 0&&(r||l!==void 0),d={tick:o,heldUntil:t,words:[],objects:[]};return e.parts.forEach(({first:m,size:f},_)=>{let v=c?c[_]:i.flag(),
ut=(v?!r:!r||i.flag())?l:void 0;for(let tt=m;tt<m+f;tt++)d.words[tt]=v?i.word(ut?.words[tt]??0):(ut?.words??e.defaults)[tt];if(f)return;let we=v?i.bytes():null;
d.objects[m]=we&&h?sn(e,m,ut?.objects[m],we):ut?.objects[m]}),!n||n.confirm(o,t)?!0:(h&&n.store(d),h)}function sn(i,t,e,n){return i.fields.find(({first:s,size:o})=>!o&&
s===t)?.kind instanceof P?on(e??[],A(n)):A(n)}function on(i,t){return t.flatMap(([e,n=0])=>{if(Array.isArray(e))return e;if(!(e>=0&&n>=0&&e+n<=i.length))throw new u(
"sent a malformed edit");return i.slice(e,e+n)})}var It=class extends F{constructor(e,n){super();this.id=e;this.name=n}id;name;alive=!0;$is(e){return e==="Player"}},Lt=class{constructor(t,e,n,r,s){this.id=t;this.
layout=e;this.spawnedAt=n;this.around=s;this.history=new Ot(r),this.actor=new ce(this)}id;layout;spawnedAt;around;actor;history;confirmed={};shown=null;targets=new Set;held=!1;alive=!0;smoothed=null;get link(){
return J(this.shown??this.history.newest)}get isMine(){return this.link.ownerId===this.around.playerId()}get isPawn(){return this.alive&&this.isMine&&this.link.
possessed}},D=Symbol("entity"),ce=class extends F{$type;id;constructor(t){super(),this.$type=t.layout.name,this.id=t.id,Object.defineProperty(this,D,{value:t});
for(let e of t.layout.calls.filter(({toServer:n})=>n))Object.defineProperty(this,e.name,{value:(...n)=>t.around.call(t,e,n)})}$is(t){return t==="Actor"||this[D].
layout.lineage.includes(t)}get alive(){return this[D].alive}get owner(){return this[D].around.find(this[D].link.ownerId,!0)}get role(){return this[D].isPawn?"au\
tonomous":"simulated"}get net(){let{around:t,history:e,confirmed:n}=this[D];return{parent:t.find(Number(e.newest.words[1]),!1),confirmed:n}}get smoothed(){let t=this[D],
e=t.layout.fields.filter(r=>r.smooth),n=r=>({enumerable:!0,get:()=>t.around.smoothed(t,r)??t.actor[r.name]});return t.smoothed??=Object.create(t.actor,Object.fromEntries(
e.map(r=>[r.name,n(r)]))),t.smoothed}};var E={SPAWN:0,DESPAWN:1,UPDATE:2,CALL:3,MESSAGE:4,REPLY:5,PLAYERS_CAME:6,PLAYERS_LEFT:7,JOINED:8},Oe={ANSWERED:0,REFUSED:1},Ie=5,Pt=class{constructor(t,e){this.
catalog=t;this.session=e}catalog;session;sent=!1;#t=new Map;#e=0;#n=1/0;#r=0;message(t,e,n){let r=this.catalog.message(t);this.#i(E.MESSAGE,[0,this.catalog.messages.
indexOf(r),r.toWire(r.check(e))],n)}call(t,e,n){let{parameters:r}=e;if(n.length>r.fields.length)throw new b(`${r.name} takes ${r.fields.length} arguments, not ${n.
length}`);let s=r.fields.find((c,h)=>h<e.required&&n[h]===void 0);if(s)throw new b(`${r.name} needs the argument ${s.name}`);let o=Object.fromEntries(n.map((c,h)=>[
r.fields[h].name,c])),a=e.route==="request"?++this.#e:0,l=r.toWire(r.check(o));return this.#i(E.CALL,[0,t,e.number,l,a],e.reliable),a?new Promise((c,h)=>this.#t.
set(a,{call:e,resolve:c,reject:h})):void 0}#i(t,e,n){let{session:r}=this;if(r.reason)throw new p(`the client is not connected: ${r.reason.text}`);let s=r.limits.
calls_per_s;if(this.#n=Math.min(this.#n+(r.now-this.#r)*s,s*Ie),this.#r=r.now,this.#n<1)throw new L(`${s*Ie} calls in a burst is over the limit calls_per_s=${s}`);
!n&&!r.connected||(r.channel(n?"stream":"events").send(w(e,new g().byte(t))),this.#n--,this.sent=!0)}settle(t,e,n,r){let s=this.#t.get(t);e===Oe.ANSWERED?s?.resolve(
s.call.result?.fromWire(n,r)):s?.reject(new(e===Oe.REFUSED?j:et)(String(n))),this.#t.delete(t)}failAll(t){for(let{reject:e}of this.#t.values())e(new et(`disconn\
ected: ${t}`));this.#t.clear()}};var an=256,ln=60,he=(i,t)=>`call ${i}.${t}`,ue=i=>`message ${i}`,Ut=class{constructor(t,e,n){this.population=t;this.post=e;this.handlers=n;this.publisher=new Wt(
t,n)}population;post;handlers;publisher;player=null;#t=[];#e=0;#n=[];receiveStream(t){this.#t.push(t)}receiveEvent(t,e){let n=new T(t);this.#n.push({position:n.
varint(),cameAt:e,data:n.take(n.left)})}apply(t){for(let n of this.#t.splice(0)){for(;this.#n[0]?.position<=this.#e;)this.#r(this.#n.splice(0,1)[0].data);this.#e++,
this.#r(n)}this.publisher.flush();let e=this.#n.length>an;this.#n=this.#n.filter(({position:n,cameAt:r,data:s})=>!this.#r(s,n>this.#e&&t-r<ln&&!e))}#r(t,e=!1){let[
n,r]=[t[0],t.subarray(1)];if(n===E.SPAWN)return this.#i(r),!0;if(n===E.UPDATE){if(this.population.readUpdate(r))return!0;throw new u("sent a large update agains\
t a state that the client does not hold")}return n!==E.PLAYERS_CAME&&this.publisher.flush(),n===E.DESPAWN?(this.#o(r),!0):this.#s(n,A(r),e)}#i(t){let e=this.population.
readSpawns(t);for(let n of e)this.publisher.cameOrWent(n.id,!1);for(let n of e)this.publisher.publish(n);for(let n of e)this.handlers.emit("spawned",n.actor)}#o(t){
let e=this.population.readDespawns(t);for(let n of e)this.publisher.forget(n);for(let n of e)this.handlers.emit("despawned",n.actor)}#s(t,e,n){let{population:r,
handlers:s}=this,o=!1,a=(l,c)=>{let h=r.find(l,c);return o||=!h,h};switch(t){case E.MESSAGE:{let l=r.catalog.messages[e[0]],c=l.fromWire(e[1],a);if(n&&o)return!1;
s.emit(ue(l.name),c);break}case E.CALL:{let l=r.entities.get(e[0]);if(!l)return!n;let c=l.layout.calls[e[1]],h=Object.values(c.parameters.fromWire(e[2],a));if(n&&
o)return!1;for(let d of l.layout.lineage)s.emit(he(d,c.name),l.actor,...h);break}case E.REPLY:this.post.settle(e[0],e[1],e[2],a);break;case E.PLAYERS_CAME:for(let[
l,c]of e)this.#a(l,c);break;case E.PLAYERS_LEFT:for(let l of e)this.#l(l);break;case E.JOINED:this.player=r.players.get(e[1])??null,this.player&&s.emit("joined",
this.player);break;default:throw new u(`sent a message of the unknown kind ${t}`)}return!0}#a(t,e){if(this.population.players.has(t))return;let n=new It(t,e);this.
population.players.set(t,n),this.publisher.cameOrWent(t,!0),this.handlers.emit("playerJoined",n)}#l(t){let e=this.population.players.get(t);e&&(e.alive=!1,this.
population.players.delete(t),this.publisher.cameOrWent(t,!0),this.handlers.emit("playerLeft",e))}};var cn=.9995;function de(i,t,e){let{turn:n}=i.type,r=i.isRotation&&H(t,e)<0?-1:1,s=e.map((o,a)=>r*o-t[a]);return n?s.map(o=>o-Math.round(o/n)*n):s}function me(i,t,e,n){
let r=t.map((s,o)=>s+e[o]*n);return i.isRotation?V(r):i.type.turn?r:r.map(s=>S(s,i.low,i.high))}function fe(i,t,e,n){let r=i.isRotation?H(t,e):1;if(Math.abs(r)>
cn)return me(i,t,de(i,t,e),n);let s=Math.acos(Math.abs(r)),[o,a]=[Math.sin((1-n)*s),Math.sin(n*s)*(r<0?-1:1)];return V(t.map((l,c)=>l*o+e[c]*a))}function Le(i,t,e,n){
let r=t.kind,{versions:s,newest:o}=i,{interval:a}=J(o),l=m=>r.components(m.words,t.first);function c(m,f,_){let v=m.heldUntil>m.tick?Math.max(m.heldUntil,f.tick-
a):m.tick;return v>=f.tick||J(m).teleports!==J(f).teleports?l(_<f.tick?m:f):fe(r,l(m),l(f),Math.max(_-v,0)/(f.tick-v))}let h=e-a+1,d=i.find(h);return d<0?l(s[0]):
d<s.length-1?c(s[d],s[d+1],h):d===0||o.heldUntil>o.tick?l(o):c(s[d-1],o,Math.min(h,o.tick+n))}var hn=64,un=32,Nt=class{constructor(t,e,n){this.inputs=t;this.depth=e;this.directory=n}inputs;depth;directory;activeTick=0;confirmedTick=0;#t=null;#e={};#n=null;#r=[];#i=0;set(t,e,n){
let r=({fields:a})=>Object.keys(t??{}).every(l=>a.some(c=>c.name===l)),s=e&&r(e)?e:this.inputs.find(r)??e??this.inputs[0];if(t&&!s)throw new p("this game takes \
no controls, since no actor has a simulate method");let o=t&&s.check(t);(!o||s.name!==this.#t?.kind.name)&&(this.#e={}),this.#t=o&&{kind:s,controls:o},this.#n=n;
for(let a of o?s.fields.filter(({press:l})=>l):[])!o||x(o[a.name],a.default())||(this.#e[a.name]=o[a.name],o[a.name]=a.default())}sample(t,e,n){let[r,s]=[this.#e,
this.#n??n];if(this.#e={},this.#n=null,!e)return;let o=this.#t?.kind.name===e.name?this.#t.controls:null,a=e.toWire(o?{...o,...r}:e.zero()),l=e.fromWire(a,this.
directory),c=Math.max(Math.round((t-s)*hn),0);this.#r.unshift({tick:t,kind:e,controls:l,wire:a,lag:c,pressed:!!o&&Object.keys(r).length>0}),this.#r.splice(this.
depth),x(a,e.toWire(e.zero()))||(this.activeTick=t)}at(t,e){let n=this.#r.find(r=>r.tick===t);return n?.kind.name===e.name?n.controls:e.fromWire(e.toWire(e.zero()),
Y)}encode(t,e,n){let r=this.#r[0];if(!r||r.tick===this.#i)return null;let s=this.#i-t;if(this.#i=r.tick,n&&this.confirmedTick>this.activeTick)return null;let o=[],
a;for(let{tick:l,kind:c,wire:h,lag:d,pressed:m}of this.#r){let f=l>s;if(c.name!==r.kind.name||o.length===3*un||!f&&l<=Math.max(this.confirmedTick,r.tick-e))break;
!f&&!m||(o.push(r.tick-l,d,x(h,a)?null:h),a=h)}return w([0,this.inputs.findIndex(({name:l})=>l===r.kind.name),r.tick,o])}};var Bt=.15,dn=.04,mn=.5,fn=40,Pe=8,pn=.75,yn=.25,bn=2,gn=.05,wn=1.5,kn=.3,lt=class{constructor(t,e){this.tickS=t;this.leapS=e}tickS;leapS;offset=0;tick=0;#t=null;advance(t,e){
let n=(e-this.offset)*this.tickS;if(this.#t===null||n>this.leapS)this.offset=e;else{let r=(t-this.#t)*(Math.abs(n)>Bt?mn:dn);this.offset+=S(e-this.offset,-r,r)}
this.#t=t,this.tick=Math.max(this.tick,t+this.offset)}},Dt=class{constructor(t){this.tickS=t}tickS;#t=[];#e=null;report(t){$(this.#t,t,fn);let e=this.#t.slice(-Pe);
Math.max(...e)<(this.#e??0)-Bt/this.tickS&&(this.#t=e),this.#e=C(this.#t).at(this.#t.length>Pe?-2:-1)??t}target(t,e){let n=t/2/this.tickS,r=this.#e??n+2*e/this.
tickS+1;return S(r,n,n+Math.max(yn/this.tickS,2))+pn}},Ft=class{constructor(t){this.tickS=t}tickS;#t=[];#e=null;arrived(t){$(this.#t,t,Math.max(bn/this.tickS,16));
let e=C(this.#t),n=e[e.length>>1],r=e[e.length-1-Math.floor(e.length*gn)];this.#e=Math.min(r,n+kn/this.tickS)+wn}target(t){return this.#e??t/2/this.tickS+2}};var Sn=1e-9,En=.1,Ct=class{constructor(t,e,n){this.entity=t;this.depth=e;this.step=n;this.#t=t.layout.fields.filter(r=>r.predicted),t.held=!0,this.#o(t.confirmed)}entity;depth;step;#t;#e=new Map;#n=new Map;#r=0;#i(t){
return Object.fromEntries(this.#t.map(({name:e,kind:n})=>[e,n.check(t[e])]))}#o(t){Object.assign(this.entity.actor,this.#i(t))}release(){this.entity.held=!1,this.#o(
this.entity.confirmed)}restart(t){this.#e.clear(),this.#e.set(t,this.#i(this.entity.actor))}advance(t,e,n){let r=this.#e.get(t-1)??this.#i(this.entity.confirmed),
s=r;try{this.step(t,e),s=this.#i(this.entity.actor)}catch(o){e||n(o)}return this.#o(s),this.#e.set(t,s).delete(t-this.depth-1),!x(s,r)}agrees(t){let e=this.#e.get(
t);return e?this.#t.every(({name:n,kind:r})=>{let[s,o]=[e[n],this.entity.confirmed[n]];if(!(r instanceof N))return x(r.toWire(s),r.toWire(o));let a=r.split(o);return r.
split(s).every((l,c)=>Math.abs(l-a[c])<=Sn*(1+Math.abs(l)))}):null}replay(t,e,n,r,s){let o=this.#t.filter(c=>c.smooth&&!r),a=o.map(c=>this.drawn(c,e,n)),l=this.#e.
get(t-1);this.#o(this.entity.confirmed),this.restart(t),l&&!r&&this.#e.set(t-1,l);for(let c=t+1;c<=e;c++)this.advance(c,!0,s);this.#n.clear(),this.#r=1,o.forEach(
(c,h)=>{this.#n.set(c,de(c.kind,this.drawn(c,e,n),a[h]))})}fade(t){this.#r*=Math.exp(-t/En),this.#r<.001&&this.#n.clear()}drawn(t,e,n){let r=t.kind,s=this.#e.get(
e)??this.entity.actor,o=this.#e.get(e-1)??s,a=fe(r,r.split(o[t.name]),r.split(s[t.name]),n),l=this.#n.get(t);return l?me(r,a,l,this.#r):a}};var Ue=.4,An=.5,xn=2,vn=2,Mn=.1,Tn=1,Rn=1,_n={fixed:3,independent:8},$t=class{constructor(t,e,n,r){this.session=e;this.replica=n;this.choices=r;let{population:s}=n;
this.tickS=1/t.tick_rate,this.#t=t.services.prediction.ticking,this.#e=Math.ceil(vn/this.tickS),this.#n=new Nt(s.catalog.inputs,this.#e+1,s.find.bind(s)),this.ahead=
new lt(this.tickS,Bt),this.behind=new lt(this.tickS,An),this.#r=new Dt(this.tickS),this.#i=new Ft(this.tickS),this.#h=e.now}session;replica;choices;tickS;ahead;behind;tick=0;corrections=0;stepping=!1;#t;#e;#n;#r;#i;#o=new Map;#s=null;#a=null;#l=0;#u=0;#c=-1;#h;get#d(){
return(this.session.clock?.timeS(this.session.now)??0)/this.tickS}get#m(){return this.choices.interpolating?this.behind.tick:this.#c}get#f(){return[...this.replica.
publisher.mine].find(t=>t.isPawn&&t.layout.controls)}setControls(t){this.#n.set(t,this.#f?.layout.controls??null,this.#m)}onState(t){t<=this.#c||(this.#c=t,this.
session.now-this.#h<Ue&&this.#i.arrived(this.#d-t))}onTiming(t){let[e,n]=A(t),r=this.#o.get(e);r!==void 0&&this.#r.report(n-e+r)}simulate(){this.#y();let t=Math.
floor(this.ahead.tick);(!this.tick||(t-1-this.tick)*this.tickS>Ue)&&(this.tick=Math.max(t-1,this.tick),this.#s?.restart(this.tick));let e=this.#f;for(this.#b(e),
this.#s?.fade(this.session.now-this.#h),this.#h=this.session.now,this.stepping=!0,e&&e.shown!==this.#a&&this.#g(e);this.tick<t;)this.#n.sample(++this.tick,e?.layout.
controls??null,this.#m),this.#o.set(this.tick,this.ahead.offset),this.#s?.advance(this.tick,!1,this.session.handlers.report)&&(this.#n.activeTick=this.tick);this.
stepping=!1;for(let n of[...this.#o.keys()].slice(0,-this.#e))this.#o.delete(n)}#y(){let t=this.session.connected?this.session.dialer.connection?.recovery:null,
e=t&&this.#t==="fixed"?this.#r.target(t.leastRttS,t.jitterS):this.ahead.offset;this.ahead.advance(this.#d,Math.min(e,xn/this.tickS)),this.behind.advance(this.#d,
t?-this.#i.target(t.leastRttS):this.behind.offset)}#b(t){let e=t?.layout.lineage.map(s=>this.choices.steps.get(s)).find(Boolean),n=this.choices.predicting&&e&&t?.
shown?.words[t.layout.exact+X.VALID];if(this.#s&&!(n&&this.#s.entity===t)&&(this.#s.release(),this.#s=null),this.#s||!n)return;let r=t.layout.controls;this.#s=new Ct(
t,this.#e,(s,o)=>e(t.actor,this.#n.at(s,r),this.tickS,o)),this.#a=null}#g(t){let{words:e,heldUntil:n}=t.shown,r=Number(e[t.layout.exact+X.INPUT]),s=t.link.teleports!==
this.#l,o=this.#a===null;this.#a=t.shown,this.#l=t.link.teleports,this.#n.confirmedTick=Math.max(this.#n.confirmedTick,r);let a=this.#t==="independent"&&r>=n-Rn/
this.tickS,l=S(a?r:n,this.tick-this.#e,this.tick),c=this.#s?.agrees(l);c===!1&&this.corrections++,c||this.#s?.replay(l,this.tick,this.#p,s||o,this.session.handlers.
report)}get#p(){return this.ahead.tick-this.tick}send(){let{post:t}=this.replica;if(!this.session.connected)return;let e=this.session.channel("prediction.inputs"),
n=Math.ceil(Tn/this.tickS),r=this.#n.encode(_n[this.#t],n,this.#t==="fixed");r&&e.send(r),t.sent&&e.send(w([new G(this.#m)])),t.sent=!1,this.corrections>this.#u&&
e.send(w([null,this.corrections])),this.#u=this.corrections}smoothed(t,e){let n=e.kind;if(t.alive){if(e.predicted&&this.#s?.entity===t)return n.join(this.#s.drawn(
e,this.tick,this.#p));if(this.choices.interpolating)return n.join(Le(t.history,e,this.behind.tick,Mn/this.tickS))}}};var Wn=[0,3,5,7,10,16,32],On=7,Q=class{constructor(t,e=0){this.data=t;this.#t=8*e}data;#t;get atEnd(){let t=8*this.data.length-this.#t;return t<=0||t<8&&this.data[this.
data.length-1]>>8-t===0}#e(t){if(this.#t+t>8*this.data.length)throw new u("sent a record that is cut short")}bits(t){this.#e(t);let e=0;for(let n=0,r=1;n<t;){let s=this.#t%
8,o=Math.min(8-s,t-n);e+=(this.data[(this.#t-s)/8]>>s&(1<<o)-1)*r,r*=1<<o,n+=o,this.#t+=o}return e}flag(){return this.bits(1)===1}count(){let t=0;for(;!this.flag();)
if(++t>48)throw new u("sent a count that is too large");return 2**t+this.bits(t)}word(t){let e=this.bits(3);if(e===0)return t;if(e===On)return W(BigInt.asIntN(64,
BigInt(this.bits(32))|BigInt(this.bits(32))<<32n));let n=this.bits(Wn[e]),r=(Math.floor(n/2)+1)*(n%2?-1:1);return typeof t=="number"&&Number.isSafeInteger(t+r)?
t+r:W(BigInt(t)+BigInt(r))}bytes(){let t=this.count()-1;return this.#e(8*t),Uint8Array.from({length:t},()=>this.bits(8))}};var Ne=40,In=3,jt=class{constructor(t,e){this.catalog=t;this.around=e}catalog;around;entities=new Map;players=new Map;touched=new Set;tick=-1;#t=[];find(t,e){return(e?
this.players.get(t):this.entities.get(t)?.actor)??null}#e(t){let e=this.catalog.layouts[t.bits(this.catalog.classBits)];if(!e)throw new u("sent an actor of a cl\
ass that does not exist");return e}readUpdate(t){let e=new Q(t);this.tick=e.bits(Ne);let n=this.catalog.layouts[0],r=!0;for(let s=-1;!e.atEnd;){s+=e.count(),this.
catalog.classBits&&e.flag()&&(n=this.#e(e));let o=this.#t[s],a=o?.layout===n&&o.spawnedAt<=this.tick?o:void 0;le(e,this.tick,n,a?.history)||(r=!1),a&&this.touched.
add(a)}return r}readSpawns(t){let e=new Q(t.subarray(0,-In)),n=e.bits(Ne),r=[];for(let s=0;!e.atEnd;){let o=e.count()-1;if(s=Number(e.word(s)),o>this.#t.length||
this.#t[o]||this.entities.has(s))throw new u(`spawned the actor ${s}, whose id or slot is not free`);let a=new Lt(s,this.#e(e),n,this.catalog.depth,this.around);
if(e.flag()&&(e.count(),e.count()),le(e,n,a.layout,a.history),!a.history.newest)throw new u("spawned an actor without its whole state");this.#t[o]=a,this.entities.
set(s,a),r.push(a)}return r}readDespawns(t){let e=new Q(t),n=[];for(let r=-1;!e.atEnd;){r+=e.count();let s=this.#t[r];if(!s)throw new u(`despawned slot ${r}, wh\
ich is empty`);this.#t[r]=void 0,this.entities.delete(s.id),s.alive=!1,n.push(s)}return n}};var zt=class{catalog;population;post;replica;prediction;constructor(t,e,n,r){this.catalog=new _t(t,e),this.post=new Pt(this.catalog,n),this.population=new jt(this.
catalog,{playerId:()=>n.playerId,find:(s,o)=>this.population.find(s,o),call:({id:s},o,a)=>this.prediction.stepping?void 0:this.post.call(s,o,a),smoothed:(s,o)=>this.
prediction.smoothed(s,o)}),this.replica=new Ut(this.population,this.post,n.handlers),this.prediction=new $t(e,n,this.replica,r),n.routes.set("stream",s=>this.replica.
receiveStream(s)),n.routes.set("events",s=>this.replica.receiveEvent(s,this.prediction.tick)),n.routes.set("prediction.timing",s=>this.prediction.onTiming(s)),n.
channel("state").accept=s=>{let o=this.population.readUpdate(s);return this.prediction.onState(this.population.tick),o}}update(){this.replica.apply(this.prediction.
tick),this.prediction.simulate(),this.prediction.send()}};var Z=class{constructor(t,e,n){this.number=t;this.name=e;this.mailroom=n}number;name;mailroom;get flushed(){return!0}unexpected(t){throw new u(`sent a frame of \
type ${t} on the channel ${this.name}`)}};function O(i,t,e,n=L){if(i>t[e])throw new n(`${i} bytes is over the limit ${e}=${t[e]}`)}var ct={INIT:1,ACCEPT:3,DATA:4},y={PADDING:0,PING:1,ACK:2,CLOSE:3,SEGMENT:6,MESSAGE:7,FRAGMENT:8},Kt={RELIABLE:0,UNRELIABLE:1,NEWEST:2,TRACKED:3},pe=["closed","\
timeout","kicked","refused","full","version","schema","key","protocol","limit","too_slow","replaced","seat_lost","shutdown","error","desync"],De=1024,Fe=11,ye=48,
I=20,Gt=1e4,Be={datagram_bytes:1200,unreliable_bytes:64*1024,reliable_to_client_bytes:512*2**20,reliable_to_server_bytes:16*2**20,unacknowledged_bytes:8*2**20,before_login_bytes:4096,
calls_per_s:2e3,timeout_s:10,resume_s:30};var Ln=127,Pn=5,Yt=class{due=!1;#t=[];#e=0;accept(t,e,n){let r=this.#t.findIndex(s=>s.first<t);r<0&&(r=this.#t.length),r===0&&(this.#e=n),this.#t[r]?.last===t-1?
Object.assign(this.#t[r],{last:t,reports:0}):this.#t.splice(r,0,{first:t,last:t,reports:0}),this.#t.splice(Ln),this.due||=e}write(t,e,n){if(this.due=!1,!this.#t.
length)return;let r=this.#t[0].last,s=S(Math.floor((n-this.#e)*Gt),0,2097151),o=t.byte(y.ACK).varint(r).varint(s).byte(0).length-1,a=r+1;for(let l of this.#t){let c=t.
length;if(t.varint(a-l.last-1).varint(l.last-l.first).length>e){t.length=c;break}a=l.first,l.reports++,t.finish()[o]++}this.#t=this.#t.filter((l,c)=>c===0||l.reports<
Pn)}};var Un=.06,Nn=.5,Dn=64,Ce=.995,Ht=class{constructor(t){this.linkIsReliable=t}linkIsReliable;nextSequence=0;flightBytes=0;rttS=.2;jitterS=0;#t=.1;#e=-1;#n=[];#r=new Map;#i=-1;#o=0;#s=0;#a=0;#l=0;get loss(){
return this.#l?this.#a/this.#l:0}get leastRttS(){return Math.min(this.rttS,...this.#n)}sent(t,e){this.#r.size||(this.#o=e.at),this.#r.set(t,e),this.flightBytes+=
e.sizeBytes}readAck(t,e){let n=t.varint(),r=t.varint()/Gt;if(n>=this.nextSequence)throw new u("acknowledged a packet that was never sent");let s=this.#r.get(n),
o=n+1;for(let a=t.byte();a>0;a--){let l=o-1-t.varint();o=l-t.varint();for(let c of this.#r.keys()){if(c>l)break;c>=o&&this.#c(c,!0)}}n<=this.#i||(this.#i=n,this.#o=
e,this.#s=0,s&&this.#u(Math.max(e-s.at-r,0)))}#u(t){this.#e<0?(this.rttS=t,this.#t=t/2):(this.#t+=(Math.abs(t-this.rttS)-this.#t)/4,this.rttS+=(t-this.rttS)/8,this.
jitterS+=(Math.min(Math.abs(t-this.#e),.1)-this.jitterS)/16),this.#e=t,$(this.#n,t,Dn)}#c(t,e){let n=this.#r.get(t);this.#r.delete(t),this.flightBytes-=n.sizeBytes,
this.#l=this.#l*Ce+1,this.#a=this.#a*Ce+(e?0:1);for(let r of n.receipts)r(e)}detectLosses(t){let e=Math.max(this.rttS,this.#e)*1.125+2*this.jitterS+.002;for(let[
n,r]of this.#r){if(n>this.#i||t-r.at<=e)return;this.#c(n,!1)}}probeDue(t){let e=this.rttS+4*this.#t+Un,n=Math.max(e,Math.min(e*2**this.#s,Nn));return!this.#r.size||
t-this.#o<n?!1:(this.#o=t,this.#s++,this.linkIsReliable||this.giveUp(2),!0)}giveUp(t=this.#r.size){for(let e of[...this.#r.keys()].slice(0,t))this.#c(e,!1)}};var Fn=1.25,Vt=4096,Bn=48*1024,Cn=256,qt=class{constructor(t,e,n,r){this.mailroom=e;this.#t=Uint8Array.of(ct.DATA,...t),this.recovery=new Ht(n),this.#i=this.#o=
r}mailroom;channels=[];urgent=[];recovery;reason=null;#t;#e=new Yt;#n=new Float64Array(Vt).fill(-1);#r=-1;#i;#o;handle(t,e){if(this.reason||!ft(t,this.#t))return;
let n=new T(t,this.#t.length),r=n.varint();if(r<=this.#r-Vt||this.#n[r%Vt]===r)return;this.#n[r%Vt]=r,this.#r=Math.max(this.#r,r),this.#i=e;let s=!1;for(;n.left;){
let o=n.byte();if(o===y.PADDING)break;if(s||=o!==y.ACK,o===y.ACK)this.recovery.readAck(n,e);else if(o===y.CLOSE){this.reason={cause:pe[n.byte()]??"closed",text:nt.
decode(n.sized())};return}else if(o>=y.SEGMENT&&o<=y.FRAGMENT){if(!this.channels[n.byte()]?.read(o,n))return}else if(o!==y.PING)throw new u(`sent the unknown fr\
ame type ${o}`)}this.#e.accept(r,s,e)}poll(t){let e=this.mailroom.limits.timeout_s;if(t-this.#i>e&&(this.reason??={text:`nothing heard for ${e} s`,cause:"timeou\
t"}),this.reason)return[];this.recovery.detectLosses(t);let n=this.recovery.probeDue(t)||t-this.#o>=Math.min(Fn,e/4),r=[];for(;;){let s=this.#s(),o=s.length,a=o+
this.mailroom.payloadBytes+I,l=[];for(let h of this.urgent)h.write(s,a,l);if(this.recovery.flightBytes<Bn)for(let h of this.channels)h.write(s,a,l);n&&s.length===
o&&s.byte(y.PING);let c=s.length>o;if(!c&&!this.#e.due)return r;r.length||this.#e.write(s,a+ye,t),c&&(this.recovery.sent(this.recovery.nextSequence,{at:t,sizeBytes:s.
length,receipts:l}),this.#o=t),r.push(this.#a(s)),n=!1}}goodbye({text:t,cause:e}){let n=this.#s().byte(y.CLOSE).byte(pe.indexOf(e));return this.#a(n.sized(z.encode(
t).subarray(0,Cn)))}#s(){return new g().bytes(this.#t).varint(this.recovery.nextSequence)}#a(t){return this.recovery.nextSequence++,t.finish()}};function $e(i){
return i-Fe-ye-I}var je=4*2**20,$n=64,jn=8,ht=class extends Z{#t=new g;#e=0;#n=0;#r=0;#i=new Map;#o=[];#s=0;#a=new Map;#l=new g;get#u(){return this.#e+this.#t.length}get flushed(){
return this.#r===this.#u}send(t){let e=this.mailroom.limits;O(t.length,e,"reliable_to_server_bytes"),O(this.#u-this.#r,e,"unacknowledged_bytes"),this.#t.varint(
2*t.length).bytes(t)}write(t,e,n){for(;;){let r=this.#c(e-t.length-I);if(!r)return;t.byte(y.SEGMENT).byte(this.number).varint(r.offset).sized(r.data),n.push(s=>s?
this.#h(r):this.#o.push(r))}}#c(t){if(this.#o.length)return this.#o[0].data.length<=t?this.#o.shift():void 0;let e=this.#n,n=Math.min(this.#u,this.#r+je)-e;if(n<=
0||t<Math.min(n,$n))return;this.#n+=Math.min(n,t);let r=this.#t.finish(),s=this.#n-this.#e,o=r.slice(e-this.#e,s);return 2*s>=r.length&&(this.#t=new g().bytes(r.
subarray(s)),this.#e=this.#n),{offset:e,data:o}}#h({offset:t,data:e}){this.#i.set(t,e.length);for(let n=this.#i.get(this.#r);n;n=this.#i.get(this.#r))this.#i.delete(
this.#r),this.#r+=n}read(t,e){t!==y.SEGMENT&&this.unexpected(t);let n=e.varint(),r=e.sized();if(n>this.#s+je)throw new u("sent reliable data beyond the window");
n>=this.#s&&r.length&&this.#a.set(n,r);for(let s=this.#a.get(this.#s);s;s=this.#a.get(this.#s))this.#a.delete(this.#s),this.#s+=s.length,this.#l.bytes(s);return this.#d(),
!0}#d(){let t=new T(this.#l.finish()),e=0;for(;zn(t);){let n=t.varint();if(n%2)throw new u("sent a message by a side channel that this client never opened");if(O(
n/2,this.mailroom.limits,"reliable_to_client_bytes",u),n/2>t.left)break;this.mailroom.inbox.push([this.name,t.take(n/2)]),e=t.position}e&&(this.#l=new g().bytes(
t.data.subarray(e)))}};function zn({data:i,position:t,left:e}){return e>=jn||i.subarray(t).some(n=>n<128)}var Kn=256*1024,Gn=128,Yn=8,Xt=class extends Z{newestOnly=!1;accept=null;#t=[];#e=0;#n=0;#r=-1;#i=new Map;send(t){for(O(t.length,this.mailroom.limits,"unreliabl\
e_bytes");this.#e>Kn;)this.#o();this.#t.push({number:this.#n++,data:t,written:0}),this.#e+=t.length+I}#o(){this.#e-=(this.#t.shift()?.data.length??0)+I}write(t,e){
for(;this.#t.length;){let n=this.#t[0],{number:r,data:s,written:o}=n,a=e-t.length-I,l=s.length<=this.mailroom.payloadBytes,c=l?s.length:Math.min(s.length-o,Math.
max(a,Gn));if(c>a)return;t.byte(l?y.MESSAGE:y.FRAGMENT).byte(this.number),(this.newestOnly||!l)&&t.varint(r),l||t.varint(s.length).varint(o),t.sized(s.subarray(
o,o+c)),n.written+=c,n.written===s.length&&this.#o()}}read(t,e){if(t===y.MESSAGE)return this.#s(this.newestOnly?e.varint():0,e.sized());t!==y.FRAGMENT&&this.unexpected(
t);let[n,r,s,o]=[e.varint(),e.varint(),e.varint(),e.sized()];if(O(r,this.mailroom.limits,"unreliable_bytes",u),s+o.length>r)throw new u("sent a fragment that do\
es not fit its message");let a=this.#i.get(n)??new Map;if(this.#i.set(n,a.set(s,o)),[...a.values()].reduce((c,h)=>c+h.length,0)<r){for(let c of[...this.#i.keys()].
slice(0,-Yn))this.#i.delete(c);return!0}this.#i.delete(n);let l=new g;for(let c of C(a.keys()))l.bytes(a.get(c));return this.#s(n,l.finish())}#s(t,e){return this.
accept?this.accept(e):((!this.newestOnly||t>this.#r)&&this.mailroom.inbox.push([this.name,e]),this.#r=Math.max(this.#r,t),!0)}};var Hn=16,Vn=6,qn=.05,Xn=1,Jn=.02,be=.25,Jt=class{#t=[];#e;#n;#r=-1/0;#i;constructor(t,e){this.#e=this.#n=t-e,this.#i=e}ask(t){if(t-this.#r<(this.#t.length<Vn?qn:
Xn))return null;this.#r=t;let e=new g;return e.view(8).setFloat64(0,t,!0),e.finish()}answer(t,e){if(t.length!==16)throw new u("sent a malformed clock sample");let[
n,r]=[0,8].map(a=>K(t).getFloat64(a,!0)),s={rttS:e-n,offsetS:r-(n+e)/2};Math.abs(s.offsetS-this.#e)>s.rttS/2+be&&(this.#t=[]),$(this.#t,s,Hn);let o=[...this.#t].
sort((a,l)=>a.rttS-l.rttS).slice(0,Math.max(this.#t.length/3,1));this.#e=C(o.map(({offsetS:a})=>a))[o.length>>1],this.#t.length===1&&(this.#n=Math.max(this.#n,this.#e))}timeS(t){
let e=this.#e-this.#n,n=(t-this.#i)*(e<-be?.9:Jn);return this.#n+=e>be?e:S(e,-n,n),this.#i=t,t+this.#n}};var Qn=109,Zn=25,tr=8,er=4;function ze(i){let t=new Uint8Array(Qn);return t.set([ct.INIT,...z.encode("tickwire")]),t.set(i,Zn),t}function Ke(i,t){let e=Uint8Array.
of(ct.ACCEPT,...t.subarray(0,tr));return i.length===e.length+er&&ft(i,e)?i.subarray(e.length):null}var nr=.5,rr=.2,ir=4,sr=8192,ge=class{nonce=crypto.getRandomValues(new Uint8Array(32));link=null;waiting=[];fault=null;refused=!1;abandoned=!1;openedAt=1/0;initAt=-1/0},
Qt=class{constructor(t,e,n){this.dial=t;this.mailroom=e;this.wake=n}dial;mailroom;wake;connection=null;fault="";refused=!1;bytesSent=0;bytesReceived=0;#t=null;#e=-1/0;get transport(){
return this.#t?.link?.transport??""}#n(){let t=new ge;return this.dial({opened(e){t.abandoned?e.close():t.link=e},received:e=>{t.waiting.length<sr&&t.waiting.push(
e),this.wake()},lost:(e,n=!1)=>{Object.assign(t,{fault:e,refused:n}),this.wake()}}),t}receive(t,e){!this.#t&&t>=this.#e&&(this.#t=this.#n());let n=this.#t;if(n){
n.link&&(n.openedAt=Math.min(n.openedAt,t));for(let r of n.waiting.splice(0)){this.bytesReceived+=r.length;let s=this.connection?null:Ke(r,n.nonce);if(s?this.connection=
new qt(s,this.mailroom,n.link?.reliable??!1,t):this.connection?.handle(r,t),this.connection&&e(this.connection),n.abandoned)return}!this.connection&&t-n.openedAt>
ir&&(n.fault??="the link opened, but was silent"),n.fault!==null&&(this.fault=n.fault,this.refused=n.refused,this.connection?this.connection.reason??={text:"the\
 link was lost",cause:"timeout"}:this.startOver(t+nr))}}poll(t){let e=this.#t;this.connection?this.send(this.connection.poll(t)):e?.link&&t-e.initAt>=rr&&(e.initAt=
t,this.send([ze(e.nonce)]))}send(t){for(let e of t)this.bytesSent+=e.length,this.#t?.link?.send(e)}startOver(t){this.#t&&(this.#t.abandoned=!0),this.#t?.link?.close(),
this.connection?.recovery.giveUp(),this.#t=this.connection=null,this.#e=t}};var or=1,Ge=64,ar=2,lr=3,cr=0,R={HELLO:0,CHALLENGE:1,RESUME:2,RESUMED:3,LOG_IN:4,WELCOME:5,MAP:7,NET_SPEED:8,LOADED:9},Zt=class{constructor(t,e,n,r,s){this.options=
t;this.handlers=n;this.onSchema=s;let{name:o="",token:a="",options:l={},netSpeedBytesS:c=1}=t;if(typeof o!="string"||[...o].length>Ge)throw new p(`name must be \
a string of at most ${Ge} characters`);if(typeof a!="string")throw new p("token must be a string");if(!Number.isInteger(c)||c<1)throw new p("netSpeedBytesS must\
 be above 0");if(l?.constructor!==Object)throw new p("options must be a plain object");w(l),this.dialer=new Qt(e,this,r),this.routes.set("clock",h=>this.clock?.
answer(h,this.now)),this.routes.set("session",h=>this.#u(A(h)))}options;handlers;onSchema;limits=Be;inbox=[];dialer;routes=new Map;now=-1/0;clock=null;playerId=0;map={
name:"",settings:{},value:null};connected=!1;reason=null;finished=!1;#t=[];#e=[];#n=null;#r=-1;#i=null;get payloadBytes(){return $e(Math.min(this.limits.datagram_bytes,
De))}channel(t){let e=this.#t.find(n=>n.name===t);if(!e)throw new u(`has no channel ${t}`);return e}receive(t){this.now=Math.max(t,this.now),this.clock||(this.#i??=
this.now+this.limits.timeout_s),this.dialer.receive(this.now,e=>{e.channels.length||this.#o(e);for(let[n,r]of this.inbox.splice(0)){if(this.reason)return;n==="c\
ontrol"?this.#s(A(r),e):this.routes.get(n)?.(r)}})}#o(t){t.channels=t.urgent=[new ht(0,"control",this)],t.channels[0].send(w([R.HELLO,or,null]))}#s([t,...e],n){
if(t===R.CHALLENGE&&this.#n)n.channels[0].send(w([R.RESUME,e[0],this.#n]));else if(t===R.CHALLENGE&&!this.clock)this.#l(e),this.#a(n);else if(t===R.RESUMED&&this.#n&&
!this.connected)this.#a(n),this.handlers.emit("resumed");else throw new u(`sent the login message ${t} out of turn`)}#a(t){t.urgent=[t.channels[0],...this.#e],t.
channels=[t.channels[0],...this.#t],this.connected=!0,this.#i=null}#l([t,e,,n,r,s,o]){let a=[["session",Kt.RELIABLE,1],...s];this.limits=r,this.#t=a.map(([f,_],v)=>_===
Kt.RELIABLE?new ht(v+1,f,this):Object.assign(new Xt(v+1,f,this),{newestOnly:_===Kt.NEWEST})),this.#e=this.#t.filter((f,_)=>a[_][2]===cr),this.clock=new Jt(n,this.
now),this.onSchema(e,o);let{name:l="",token:c="",options:h={},netSpeedBytesS:d}=this.options,m=w([R.LOG_IN,t,0,l,c,h]);try{O(m.length,r,"before_login_bytes")}catch(f){
f instanceof L&&this.close({text:`the login of ${f.message}`,cause:"limit"});return}this.channel("session").send(m),d&&this.channel("session").send(w([R.NET_SPEED,
d]))}#u([t,...e]){if(t===R.WELCOME)[,this.playerId,this.#n]=e;else if(t===R.MAP)this.#c(...e);else throw new u(`sent the login message ${t} out of turn`)}async#c(t,e,n){
this.#r=t;try{let r=this.options.loadMap?.(e,n)??null;if(r instanceof Promise&&(r=await r),t!==this.#r||this.reason)return;this.map={name:e,settings:n,value:r},
this.channel("session").send(w([R.LOADED,t])),this.handlers.emit("mapLoaded",e)}catch(r){this.handlers.report(r),this.close({text:`the client could not load the\
 map "${e}": ${r}`,cause:"error"})}}send(){let t=this.connected&&this.#n&&this.clock?.ask(this.now);t&&this.channel("clock").send(t),this.dialer.poll(this.now),
this.reason?this.#d(this.reason):this.#h()}#h(){let{dialer:t,now:e}=this,n=t.connection?.reason;if(t.refused)this.close({text:t.fault,cause:"refused"});else if(n&&
(n.cause!=="timeout"||!this.#n||!this.limits.resume_s))this.close(n);else if(e>=(this.#i??1/0))this.close({text:`no answer from the server${t.fault&&`: ${t.fault}`}`,
cause:"timeout"});else if(n){if(t.startOver(e),!this.connected)return;this.connected=!1,this.#i=e+this.limits.resume_s,this.handlers.emit("reconnecting")}}close(t){
this.reason||(this.reason=t,this.connected=!1,this.#i=this.now+ar,this.dialer.poll(this.now),this.#d(t),this.handlers.emit("disconnected",t),this.handlers.clear())}#d(t){
let e=this.dialer.connection;(!(!e?.reason&&e?.channels.some(r=>!r.flushed))||t.cause==="protocol"||this.now>=(this.#i??0))&&this.finish()}finish(){let{connection:t}=this.
dialer;for(let e=0;e<lr&&t&&this.reason;e++)this.dialer.send([t.goodbye(this.reason)]);this.dialer.startOver(1/0),this.finished=!0}};var te=class{#t;#e;constructor(t,e){this.#t=t,this.#e=e}get tick(){return this.#e()?.prediction.tick??0}get players(){return[...this.#e()?.population.players.values()??
[]]}get map(){return this.#t.map.value}get mapName(){return this.#t.map.name}get settings(){return this.#t.map.settings}#n(t=[],e){let n=e===void 0?void 0:this.#e()?.
catalog.under(e);return[...t].filter(({layout:r})=>n?.includes(r)??!0)}all(t){return this.#n(this.#e()?.population.entities.values(),t).map(({actor:e})=>e)}get(t){
return this.#e()?.population.entities.get(t)?.actor??null}one(t){let e=this.all(t);if(e.length!==1)throw new p(`expected one ${t}, but ${e.length} are in view`);
return e[0]}mine(t){return this.#n(this.#e()?.replica.publisher.mine,t).sort((n,r)=>Number(r.isPawn)-Number(n.isPawn)||n.id-r.id)[0]?.actor??null}player(t){return this.#e()?.
population.players.get(t)??null}};var Ye=16,hr=.1,He=["joined","spawned","despawned","playerJoined","playerLeft","mapLoaded","reconnecting","resumed","disconnected"],ee=class{world;joined;steps=new Map;predicting=!0;interpolating=!0;#t;#e;#n;#r;#i=null;#o=[];#s=null;#a=-1/0;#l=!1;constructor(t){
this.#t=t.clock??(()=>performance.now()/1e3),this.#e=new dt(t.onError??(r=>console.error(r)));let e=()=>{let r=this.#t();this.#l||r-this.#a>hr&&r-this.#n.now>Ye/
2e3&&this.#c()},n=t.dial??xe(t);this.#n=new Zt(t,n,this.#e,t.clock?()=>{}:e,this.#u.bind(this)),this.world=new te(this.#n,()=>this.#i),this.joined=new Promise((r,s)=>{
this.#e.add("joined",r),this.#e.add("disconnected",({text:o,cause:a})=>{this.#i?.post.failAll(o),s(new(a==="refused"?j:M)(o))})}),this.joined.catch(()=>{}),t.clock||
(this.#r=setInterval(e,Ye)),(t.leaveWithPage??!0)&&globalThis.addEventListener?.("pagehide",this.#d)}#u(t,e){let n=new zt(t,e,this.#n,this);this.#i=n;for(let r of this.#o.
splice(0))this.#e.guard(()=>r(n.catalog));this.#e.guard(()=>n.prediction.setControls(this.#s))}get player(){return this.#i?.replica.player??null}get reason(){return this.#n.
reason}get serverTimeS(){return this.#n.clock?.timeS(this.#n.now)??0}get controls(){return this.#s}set controls(t){this.#i?.prediction.setControls(t),this.#s=t}get stats(){
let{transport:t,bytesSent:e,bytesReceived:n,connection:r}=this.#n.dialer,{corrections:s=0,tickS:o=0,ahead:a,behind:l}=this.#i?.prediction??{},{rttS:c=0,loss:h=0}=r?.
recovery??{},[d,m]=[a?.offset??0,0-(l?.offset??0)].map(f=>f*o*1e3);return{transport:t,rttMs:c*1e3,loss:h,bytesSent:e,bytesReceived:n,corrections:s,leadMs:d,delayMs:m}}update(){
if(this.#l)throw new p("update() was called from inside an update");this.#a=this.#t(),this.#c()}#c(){let t=this.#n;this.#l=!0;try{t.finished||t.receive(this.#t()),
t.reason||this.#i?.update(),t.finished||t.send()}catch(e){t.close({text:`protocol error: the server ${e.message}`,cause:"protocol"}),t.finish()}this.#l=!1,t.finished&&
this.#m()}#h(t){this.#i?t(this.#i.catalog):this.#o.push(t)}on(t,e){if(!He.includes(t))throw new p(`there is no event ${t}; there are ${He.join(", ")}`);return this.#e.
add(t,e)}onChange(t,e,n){return this.#h(r=>{let{fields:s}=r.under(t)[0];return s.some(o=>o.name===e)||at(t,"field",e,s)}),this.#e.add(ae(t,e),n)}onCall(t,e,n){return this.#h(
r=>{let s=r.under(t)[0].calls.filter(({toServer:o})=>!o);return s.some(o=>o.name===e)||at(t,"call to clients",e,s)}),this.#e.add(he(t,e),n)}onMessage(t,e){return this.#h(
n=>n.message(t)),this.#e.add(ue(t),e)}predict(t,e){this.#h(n=>{if(!n.under(t).some(({controls:r})=>r))throw new p(`${t} has no simulate method`)}),this.steps.set(
t,e)}send(t,e={},{reliable:n=!0}={}){if(!this.#i?.replica.player)throw new p("the client has not joined; await client.joined first");this.#i.post.message(t,e,n)}close(t="\
the player left"){this.#n.close({text:t,cause:"closed"}),this.#n.finished&&this.#m()}#d=()=>{this.close(),this.#n.finish()};#m(){clearInterval(this.#r),globalThis.
removeEventListener?.("pagehide",this.#d)}};function lo(i={}){return new ee(i)}export{b as FieldError,L as LimitError,u as ProtocolError,j as Refused,et as RequestFailed,M as TickwireError,p as UsageError,lo as connect};
