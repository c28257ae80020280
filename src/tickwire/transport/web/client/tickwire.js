// The tickwire browser client, built from clients/js. MIT licence.
var x=class extends Error{name="TickwireError"},g=class extends x{name="FieldError"},T=class extends x{name="LimitError"},f=class extends x{name="UsageError"},u=class extends x{name="\
ProtocolError"},I=class extends x{name="Refused"},st=class extends x{name="RequestFailed"};var bt=class{constructor(t){this.report=t}report;#t=new Map;add(t,e){return this.#t.set(t,[...this.#t.get(t)??[],e]),()=>{this.#t.set(t,this.#t.get(t)?.filter(n=>n!==
e)??[])}}emit(t,...e){for(let n of this.#t.get(t)??[])this.guard(()=>n(...e))}clear(){this.#t.clear()}guard(t){try{t()}catch(e){this.report(e)}}};function Oe(s,t){let e=new WebSocket(s),n=setTimeout(()=>e.close(),5e3);e.binaryType="arraybuffer",e.onmessage=({data:r})=>t.received(new Uint8Array(r)),e.onclose=
({code:r})=>{clearTimeout(n),t.lost(`the WebSocket to ${s} closed with code ${r}`)},e.onopen=()=>{clearTimeout(n),t.opened({transport:"websocket",reliable:!0,send(r){
e.readyState===e.OPEN&&e.bufferedAmount<1048576&&e.send(r)},close:()=>e.close()})}}var H=new TextEncoder,ot=new TextDecoder("utf-8",{ignoreBOM:!0});function gt(s){return Uint8Array.from(s.match(/../g)??[],t=>Number.parseInt(t,16))}function wt(s,t){
return t.every((e,n)=>s[n]===e)}function G(s){return new DataView(s.buffer,s.byteOffset,s.length)}var w=class{length=0;#t=new Uint8Array(64);#e(t){if(this.length+
t>this.#t.length){let e=new Uint8Array(Math.max(2*this.#t.length,this.length+t));e.set(this.#t),this.#t=e}return this.length+=t,this.length-t}byte(t){let e=this.#e(
1);return this.#t[e]=t,this}bytes(t){let e=this.#e(t.length);return this.#t.set(t,e),this}view(t){let e=this.#e(t);return new DataView(this.#t.buffer,e,t)}varint(t){
let e=t;for(;e>=128;e=Math.floor(e/128))this.byte(e%128+128);return this.byte(e)}sized(t){return this.varint(t.length).bytes(t)}finish(){return this.#t.subarray(
0,this.length)}},P=class{constructor(t,e=0){this.data=t;this.position=e}data;position;get left(){return this.data.length-this.position}byte(){if(this.left<1)throw new u(
"sent a frame that is cut short");return this.data[this.position++]}take(t){if(t>this.left)throw new u("sent a frame that is cut short");return this.position+=t,
this.data.subarray(this.position-t,this.position)}varint(){let t=0;for(let e=0;e<56;e+=7){let n=this.byte();if(t+=(n&127)*2**e,n<128)return t}throw new u("sent \
a number longer than 8 bytes")}sized(){return this.take(this.varint())}};var un=2500,dn=100,at=256;async function We(s,t){if(typeof WebTransport>"u")throw new Error("there is no WebTransport here; it needs a recent browser, and a pag\
e from https or localhost");let[e,n]=s.replace(/^wt:/,"https:").split("#key="),r=new WebTransport(e,n?{serverCertificateHashes:[{algorithm:"sha-256",value:gt(n)}]}:
{}),i=r.closed.then(()=>"the WebTransport session was closed",String),o=setTimeout(()=>r.close(),un);await r.ready.finally(()=>clearTimeout(o));let a=Object.assign(
r.datagrams,{incomingHighWaterMark:at,incomingMaxBufferedDatagrams:at,outgoingHighWaterMark:at,outgoingMaxBufferedDatagrams:at}),l=(a.createWritable?.()??a.writable).
getWriter();t.opened({transport:"webtransport",reliable:!1,send(c){(l.desiredSize??-1/0)>-at&&l.write(c).catch(Pe)},close:()=>{setTimeout(()=>r.close(),dn)}});let h=mn(
a.readable.getReader(),t).catch(Pe);Promise.all([i,h]).then(([c])=>t.lost(c))}async function mn(s,t){for(let e=await s.read();!e.done;e=await s.read())t.received(
e.value)}function Pe(){}var fn=2e3,Le=["auto","webtransport","websocket"],pn=/^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;function Ue({url:s=globalThis.location?.origin,transport:t="\
auto",token:e}){if(!Le.includes(t))throw new f(`transport is one of ${Le}, not ${t}`);if(!/^(https?|wss?|wt):\/\/[^/]/.test(s))throw new f(`url must start with \
http://, https://, ws://, wss:// or wt://, not ${s}`);let n=s.startsWith("wt:")?s:null,r=new URL(s.replace(/^ws/,"http").replace(/#.*/,"")),i=/^(https|wss|wt):/.
test(s)||pn.test(r.hostname)||s.endsWith("#key=any");if(e&&!i)throw new f(`${r.origin} does not prove who it is, so anyone on the way could take the token; use \
https:// or wss://, which have TLS, or end the url in #key=any to accept whoever answers`);let o=t!=="webtransport"&&!n,a=!1;async function l(h){let{webtransport:c,
refusal:d}=n?{webtransport:n,refusal:""}:await yn(r);if(d)return h.lost(d,!0);if(!o||c&&t==="auto"&&!a)try{if(!c)throw new Error(`${r} offers no WebTransport`);
return a=!0,await We(c,{...h,received(m){a=!1,h.received(m)}})}catch(m){if(!o)throw m}Oe(r.href.replace(/^http/,"ws"),h)}return h=>{l(h).catch(c=>h.lost(String(
c)))}}async function yn(s){try{let t=`${s.origin}${s.pathname.replace(/\/$/,"")}/tickwire.json`,e=globalThis.location?`?origin=${encodeURIComponent(location.origin)}`:
"",n=await fetch(t+e,{signal:AbortSignal.timeout(fn)}),r=await n.text();return n.status===403&&r.includes("?origins=")?{refusal:r.trim()}:{...JSON.parse(r)}}catch{
return{}}}var kt=new DataView(new ArrayBuffer(8));function L(s){return Number.isSafeInteger(Number(s))?Number(s):s}function St(s){return kt.setBigInt64(0,BigInt(s)),kt.getFloat64(
0)}function Ie(s){return kt.setFloat64(0,s),L(kt.getBigInt64(0))}var Be=256,Y=class{constructor(t){this.value=t}value};function y(s,t=new w){return de(t,s,0),t.finish()}function k(s){let t=new P(s),e=Ce(t,0);if(t.left)throw new u(
"sent bytes after the end of a message");return e}function de(s,t,e){if(e>Be)throw new g("a value is nested too deeply to be sent");if(t==null)s.byte(192);else if(typeof t==
"boolean")s.byte(t?195:194);else if(typeof t=="bigint"||Number.isSafeInteger(t)&&!Object.is(t,-0))bn(s,BigInt(t));else if(typeof t=="number"||t instanceof Y)s.byte(
203).view(8).setFloat64(0,t instanceof Y?t.value:t);else if(typeof t=="string"){let n=H.encode(t);Et(s,n.length,32,160,217,218).bytes(n)}else if(t instanceof Uint8Array)
Et(s,t.length,0,0,196,197).bytes(t);else if(Array.isArray(t)){Et(s,t.length,16,144,0,220);for(let n of t)de(s,n,e+1)}else if([Object.prototype,null].includes(Object.
getPrototypeOf(t))){let n=Object.entries(t);Et(s,n.length,16,128,0,222);for(let r of n.flat())de(s,r,e+1)}else throw new g(`${String(t)} is not plain data, so i\
t cannot be sent`)}function Et(s,t,e,n,r,i){return t<e?s.byte(n+t):t<256&&r?s.byte(r).byte(t):t<65536?s.byte(i).view(2).setUint16(0,t):(s.byte(i+1),s.view(4).setUint32(
0,t)),s}function bn(s,t){if(t>=-32n&&t<128n){s.byte(Number(t)&255);return}let e=t<0n?BigInt.asIntN:BigInt.asUintN,n=[8,16,32,64].findIndex(r=>e(r,t)===t);if(n<0)
throw new g(`${t} does not fit in 64 bits`);s.byte((t<0n?208:204)+n);for(let r=(8<<n)-8;r>=0;r-=8)s.byte(Number(t>>BigInt(r)&0xffn))}function Ce(s,t){if(t>Be)throw new u(
"sent a value that is nested too deeply");let e=s.byte(),n=r=>Number(Ne(s,r,!1));if(e<128)return e;if(e<144)return De(s,e-128,t);if(e<160)return me(s,e-144,t);if(e<
192)return ot.decode(s.take(e-160));if(e>=224)return e-256;if(e===192)return null;if(e===194||e===195)return e===195;if(e>=196&&e<=198)return new Uint8Array(s.take(
n(e-196)));if(e===202)return G(s.take(4)).getFloat32(0);if(e===203)return G(s.take(8)).getFloat64(0);if(e>=204&&e<=211)return Ne(s,e&3,e>=208);if(e>=217&&e<=219)
return ot.decode(s.take(n(e-217)));if(e===220||e===221)return me(s,n(e-219),t);if(e===222||e===223)return De(s,n(e-221),t);throw new u(`sent the MessagePack typ\
e ${e}, which this client does not read`)}function Ne(s,t,e){let n=G(s.take(1<<t));return t===0?e?n.getInt8(0):n.getUint8(0):t===1?e?n.getInt16(0):n.getUint16(0):
t===2?e?n.getInt32(0):n.getUint32(0):L(e?n.getBigInt64(0):n.getBigUint64(0))}function me(s,t,e){if(t>s.left)throw new u("sent a message that is cut short");return Array.
from({length:t},()=>Ce(s,e+1))}function De(s,t,e){let n=me(s,2*t,e);return Object.fromEntries(Array.from({length:t},(r,i)=>[String(n[2*i]),n[2*i+1]]))}var V=()=>null,q=64;function lt([s,t]=[0,q],e=1){return[s+e,t]}var E=class{constructor(t){this.label=t}label;toWire(t){return t}fromWire(t,e){return this.check(
t)}wrong(t,e){let n=typeof e=="object"&&e?Object.prototype.toString.call(e):String(e);throw new g(`${this.label} must be ${t}, not ${typeof e} ${n.slice(0,40)}`)}checkLength(t,e=1/0){
if(t>e)throw new g(`${this.label} has length ${t}, above its max_length of ${e}`)}};function R(s,t){if(s===t)return!0;if(typeof s!="object"||typeof t!="object"||
!s||!t)return!1;if(Symbol.iterator in s&&Symbol.iterator in t){let[e,n]=[[...s],[...t]];return e.length===n.length&&e.every((r,i)=>R(r,n[i]))}return[s,t].every(
e=>e.constructor===Object)&&R(Object.entries(s),Object.entries(t))}var ht=class extends E{constructor(e,n){super(e);this.type=n}type;zero(){return new Uint8Array}check(e){return e instanceof Uint8Array||this.wrong("a Uint8Array",
e),this.checkLength(e.length,this.type.max_length),new Uint8Array(e)}},At=class extends ht{zero(){return""}check(t){return typeof t!="string"&&this.wrong("a str\
ing",t),t.length>(this.type.max_length??1/0)&&this.checkLength([...t].length,this.type.max_length),t}},F=class{},$=class extends E{constructor(e,n){super(e);this.
target=n}target;zero(){return null}check(e){return e===null||e instanceof F&&e.$is(this.target)?e:this.wrong(`a ${this.target} or null`,e)}toWire(e){return e instanceof
F&&e.alive?e.id:0}fromWire(e,n){return e?n(e,this.target==="Player"):null}},vt=class extends E{constructor(e,n){super(e);this.values=n}values;zero(){return this.
values[0]}check(e){return this.values.includes(e)?e:this.wrong(`one of ${this.values.join(", ")}`,e)}toWire(e){return this.values.indexOf(e)}fromWire(e){return this.
check(this.values[e])}};var N=class extends E{constructor(e,n,r){super(e);this.item=n;this.maxLength=r}item;maxLength;itemsOf(e){return Array.isArray(e)||e instanceof Set?[...e]:this.wrong(
"an array or a Set",e)}build(e){return e}zero(){return this.build([])}check(e,n){let r=this.itemsOf(e);return this.checkLength(r.length,this.maxLength),this.build(
r.map(i=>this.item.check(i,lt(n))))}toWire(e){return this.itemsOf(e).map(n=>this.item.toWire(n))}fromWire(e,n){return this.build(e.map(r=>this.item.fromWire(r,n)))}},
xt=class extends N{build(t){return new Set(this.item instanceof $?t.filter(Boolean):t)}},Tt=class extends N{constructor(e,n,r,i){super(e,new ct(e,[n,r]),i);this.
key=n}key;check(e,n){return super.check(e,lt(n,-1))}itemsOf(e){return e instanceof Map?[...e]:this.wrong("a Map",e)}build(e){let n=e;return new Map(this.key instanceof
$?n.filter(([r])=>r):n)}},ct=class extends E{constructor(e,n){super(e);this.kinds=n}kinds;zero(){return this.kinds.map(e=>e.zero())}check(e,n){let r=this.kinds.
length;return(!Array.isArray(e)||e.length!==r)&&this.wrong(`an array of ${r} values`,e),this.kinds.map((i,o)=>i.check(e[o],lt(n)))}toWire(e){return this.kinds.map(
(n,r)=>n.toWire(e[r]))}fromWire(e,n){return this.kinds.map((r,i)=>r.fromWire(e[i],n))}},Rt=class extends E{constructor(e){super(e.label);this.kind=e}kind;zero(){
return null}check(e,n){return e===null?null:this.kind.check(e,n)}toWire(e){return e===null?null:this.kind.toWire(e)}fromWire(e,n){return e===null?null:this.kind.
fromWire(e,n)}},Mt=class extends E{constructor(e,n,r=!1){super(e);this.name=e;this.fields=n;this.recursive=r}name;fields;recursive;#t(e){return Object.fromEntries(
this.fields.map((n,r)=>[n.name,e(n,r)]))}zero(){return this.#t(e=>e.default())}check(e,n){(typeof e!="object"||!e||Symbol.iterator in e)&&this.wrong("an object",
e);let[r,i]=lt(n);if(this.recursive&&r>Math.min(i,q))throw new T(`${this.label} is nested too deeply, over the limit nesting=${Math.min(i,q)}`);let o=this.fields.
map(l=>l.name),a=Object.keys(e).find(l=>l!=="$type"&&!o.includes(l));if(a)throw new g(`${this.label} has no field ${a}; it has ${o.join(", ")}`);return this.#t(
l=>{let h=Object.hasOwn(e,l.name)?e[l.name]:void 0;return h===void 0&&!this.recursive?l.default():l.kind.check(h===void 0?l.default():h,[r,i])})}toWire(e){return this.
fields.map(({name:n,kind:r})=>r.toWire(e[n]))}fromWire(e,n){return this.#t(({kind:r},i)=>r.fromWire(e[i],n))}},_t=class extends E{constructor(e,n,r=0){super(e);
this.choices=n;this.zeroPosition=r}choices;zeroPosition;#t(e){let n=this.choices.map(({name:i})=>i),r=n.indexOf(e?.$type??"");return r<0?this.wrong(`an object w\
hose $type is one of ${n.join(", ")}`,e):r}zero(){return this.check({$type:this.choices[this.zeroPosition].name})}check(e,n){let r=this.choices[this.#t(e)];return{
$type:r.name,...r.check(e,n)}}toWire(e){let n=this.#t(e);return[n,this.choices[n].toWire(e)]}fromWire(e,n){let[r,i]=e;return{$type:this.choices[r].name,...this.
choices[r].fromWire(i,n)}}};function M(s,t,e){return Math.min(Math.max(s,t),e)}function j(s){return[...s].sort((t,e)=>t-e)}function z(s,t,e){s.push(t)>e&&s.shift()}function X(s,t){return s.
reduce((e,n,r)=>e+n*t[r],0)}function J(s){let t=Math.sqrt(X(s,s))||1;return s.map(e=>e/t)}var gn=2**52,wn=["x","y","z","w"],D=class extends E{size=1;toWords(t){return[this.toWire(t)]}fromWords(t,e){return this.fromWire(t[e],V)}},Ot=class extends D{zero(){
return!1}check(t){return typeof t=="boolean"||t===0||t===1?!!t:this.wrong("a boolean",t)}toWords(t){return[Number(t)]}};function Fe(s,t,e,n,r){if(e>=n&&e<=r)return e;
let[i,o]=e>r?["above its max",t.max]:["below its min",t.min];if(o===void 0)throw new g(`${s} is ${e}, too far from zero to be sent`);if(!t.clamp)throw new g(`${s}\
 is ${e}, ${i} of ${o}`);return o}var Pt=class extends D{constructor(e,n){super(e);this.type=n;this.#t=[n.min,n.max].every(r=>Number.isSafeInteger(r??0))?Number:
BigInt}type;#t;zero(){let{min:e=0,max:n=0}=this.type;return e>0?this.#t(e):this.#t(n>=0?0n:n)}check(e){typeof e!="bigint"&&!Number.isInteger(e)&&this.wrong("a w\
hole number",e);let{min:n=-(2n**63n),max:r=2n**63n-1n}=this.type;return this.#t(Fe(this.label,this.type,e,n,r))}toWire(e){return L(BigInt(e))}},B=class extends D{constructor(e,n){
super(e);this.type=n;let r=n.step?1/n.step:0;this.scale=Math.abs(r-Math.round(r))<=1e-12*r?Math.round(r):r;let i=n.step?gn*n.step:Number.MAX_VALUE;this.low=Number(
n.min??-i),this.high=Number(n.max??i),this.#t=Math.floor(this.low*this.scale+1e-9)+0,this.#e=Math.ceil(this.high*this.scale-1e-9)+0,this.isRotation=n.type==="qu\
at"}type;scale;low;high;isRotation;#t;#e;zero(){return this.join(this.isRotation?[0,0,0,1]:Array(this.size).fill(M(0,this.low,this.high)))}check(e){let n=this.split(
e).map(i=>(Number.isFinite(i)||this.wrong(this.size>1?"made of finite numbers":"a finite number",i),Number(Fe(this.label,this.type,i,this.low,this.high))));if(!this.
isRotation)return this.join(n);let r=X(n,n);if(!r)throw new g(`${this.label} is all zeros, which is no rotation`);return this.join(Math.abs(r-1)<1e-9?n:J(n))}#n(e){
return this.scale?e>=this.high?this.#e:e<=this.low?this.#t:Math.floor(e*this.scale+.5):e}#i(e){if(!this.scale)return[...e];let n=e.map(r=>r>=this.#e?this.high:r<=
this.#t?this.low:r/this.scale);return this.isRotation?J(n):n}toWire(e){let n=this.split(e).map(r=>this.#n(r));return this.size>1?n:n[0]}fromWire(e){return this.
join(this.#i((this.size>1?e:[e]).map(Number)))}toWords(e){return this.split(e).map(n=>this.scale?this.#n(n):Ie(n))}components(e,n){return this.#i(e.slice(n,n+this.
size).map(this.scale?Number:St))}fromWords(e,n){return this.join(this.components(e,n))}},Wt=class extends B{split(t){return[t]}join(t){return t[0]}},Q=class extends B{constructor(e,n,r){
super(e,n);this.size=r}size;split(e){if(Array.isArray(e)&&e.length===this.size)return e;let n=wn.slice(0,this.size);return(typeof e!="object"||!e||Array.isArray(
e))&&this.wrong(`{${n}}`,e),n.map(r=>e[r])}join([e,n,r,i]){return this.size===2?{x:e,y:n}:this.size===3?{x:e,y:n,z:r}:{x:e,y:n,z:r,w:i}}},Lt=class extends D{constructor(e,n){
super(e);this.type=n;this.#t=new Map(Object.entries(n.members))}type;#t;zero(){return this.type.flags?[]:[...this.#t.keys()][0]}check(e){return this.fromWire(this.
toWire(e))}#e(e){return this.#t.get(e)??this.wrong(`one of ${[...this.#t.keys()].join(", ")}`,e)}toWire(e){return this.type.flags?(Array.isArray(e)||this.wrong(
`an array of ${this.type.name} names`,e),L(e.reduce((n,r)=>n|BigInt(this.#e(r)),0n))):this.#e(e)}fromWire(e){let n=[...this.#t];return this.type.flags?n.filter(
([,r])=>BigInt(r)&BigInt(e)).map(([r])=>r):n.find(([,r])=>r===e)?.[0]??this.wrong(`a member of ${this.type.name}`,e)}};function Ut(s,t,e=[]){let n=r=>Ut(s,r,e);switch(t.type){case"bool":return new Ot(s);case"int":return new Pt(s,t);case"float":return new Wt(s,t);case"vec2":return new Q(
s,t,2);case"vec3":return new Q(s,t,3);case"quat":return new Q(s,t,4);case"enum":return new Lt(s,t);case"literal":return new vt(s,t.values);case"str":return new At(
s,t);case"bytes":return new ht(s,t);case"reference":return new $(s,t.target);case"list":case"tuple":return new N(s,n(t.item),t.max_length);case"set":case"frozen\
set":return new xt(s,n(t.item),t.max_length);case"dict":return new Tt(s,n(t.key),n(t.value),t.max_length);case"fixed":return new ct(s,t.items.map(n));case"optio\
nal":return new Rt(n(t.item));case"struct":return ut(t.name,t.fields,t.linked);case"link":return e[t.to];case"choice":return new _t(s,t.items.map(n),t.zero);default:
throw new u(`declares ${s} as ${t.type}, which this client does not know; update it`)}}function ut(s,t,e){let n=[{name:s,fields:t},...e??[]].map(i=>({...i,made:[]})),
r=n.map(i=>new Mt(i.name,i.made,!!e));for(let i of n)i.made.push(...Object.entries(i.fields).map(o=>fe(i.name,...o,r)));return r[0]}function fe(s,t,e,n=[]){let r=Ut(
`${s}.${t}`,e,n),i=e.default===void 0?void 0:k(gt(e.default));return{name:t,kind:r,press:e.press??!1,default:()=>i===void 0?r.zero():r.fromWire(i,V)}}function pe({
type:s,item:t,key:e,value:n,items:r=[],fields:i={},linked:o=[]}){let a=[t,e,n,...r,...Object.values(i),...o];return s==="reference"||a.some(l=>l&&pe(l))}var Z={VALID:0,INPUT:1,SIZE:3},ye=class{constructor(t,e){this.name=t;this.lineage=[t,...e.bases],this.controls=e.controls&&ut(e.controls.name,e.controls.fields,
e.controls.linked),this.#e([0,0]);let n=0;for(let[r,i]of Object.entries(e.fields)){let o=fe(t,r,i),{kind:a}=o,l=a instanceof D?this.#e(a.toWords(o.default())):this.#t(
n++,0),{smooth:h=!1,predicted:c=!1}=i,d=pe(i);r.startsWith("_")||this.fields.push({...o,...l,smooth:h,predicted:c,refers:d,shadow:-1})}if(this.controls||this.fields.
some(r=>r.predicted)){this.exact=this.defaults.length;let r=Z.SIZE;for(let i of this.fields)i.predicted&&i.kind instanceof B&&i.kind.scale&&(i.shadow=this.exact+
r,r+=i.size);this.#e(Array(r).fill(0))}this.calls=Object.entries(e.calls).map(([r,i],o)=>({name:r,number:o,route:i.route,reliable:i.reliable,toServer:i.route===
"server"||i.route==="request",parameters:ut(`${t}.${r}`,i.arguments),required:[...Object.values(i.arguments),{default:""}].findIndex(a=>"default"in a),result:i.
result?Ut(`the result of ${t}.${r}`,i.result):null}))}name;lineage;parts=[];fields=[];defaults=[];exact=-1;controls;calls;#t(t,e){return this.parts.push({first:t,
size:e}),{first:t,size:e}}#e(t){return this.#t(this.defaults.push(...t)-t.length,t.length)}},It=class{constructor(t,e){this.game=t;let{actors:n,messages:r,history:i}=e.
services.replication;this.layouts=Object.entries(n).map(o=>new ye(...o)),this.messages=Object.entries(r).map(([o,a])=>ut(o,a.fields,a.linked)),this.depth=i,this.
classBits=32-Math.clz32(Math.max(this.layouts.length-1,0));for(let{controls:o}of this.layouts)o&&!this.inputs.some(({name:a})=>a===o.name)&&this.inputs.push(o)}game;layouts;messages;inputs=[];depth;classBits;under(t){
let e=this.layouts.filter(({lineage:n})=>n.includes(t));return e.length?e:dt(this.game,"actor class",t,this.layouts)}message(t){return this.messages.find(e=>e.name===
t)??dt(this.game,"message",t,this.messages)}};function dt(s,t,e,n){let r=n.map(i=>i.name).join(", ")||"none";throw new f(`${s} has no ${t} ${e}; it has ${r}`)}var be=(s,t)=>`change ${s}.${t}`,Nt=class{constructor(t,e){this.population=t;this.handlers=e}population;handlers;mine=new Set;#t=new Map;#e=new Set;#n=[];#i=[];flush(){
for(let t of[this.#e,this.population.touched]){for(let e of t)e.alive&&this.publish(e);t.clear()}this.#r(this.#n)}flushHeld(){this.#r(this.#i)}#r(t){for(let[e,n,
r]of t.splice(0))for(let i of e.layout.lineage)this.handlers.emit(be(i,n.name),e.actor,r)}publish(t){let{shown:e,confirmed:n,history:r,layout:i}=t,o=r.newest,a=this.#e.
delete(t);if(o===e&&!a)return;t.shown=o,t.isMine?this.mine.add(t):this.mine.delete(t);let l=!e||a||o.objects.some((c,d)=>c!==e.objects[d]);l&&this.#o(t);let h=this.#s(
t);for(let c of i.fields){let d=n[c.name],m=!e||kn(c,e,o);if(!(m||c.shadow>=0||l&&!c.size&&c.refers))continue;let p=Sn(c,o,i.exact,h);if(e&&!c.size&&R(d,p))continue;
n[c.name]=p;let v=t.held&&c.predicted;v?t.relinked||=a||c.refers:t.actor[c.name]=p,e&&(m||!c.size)&&(v?this.#i:this.#n).push([t,c,d])}}#s(t){return(e,n)=>{let r=n?
-e:e;return t.targets.add(r),this.#t.set(r,(this.#t.get(r)??new Set).add(t)),this.population.find(e,n)}}#o(t){for(let e of t.targets){let n=this.#t.get(e);n?.delete(
t)&&!n.size&&this.#t.delete(e)}t.targets.clear()}cameOrWent(t,e){for(let n of this.#t.get(e?-t:t)??[])this.#e.add(n)}forget(t){this.#o(t),this.mine.delete(t),this.
cameOrWent(t.id,!1)}};function kn({first:s,size:t},e,n){if(!t)return e.objects[s]!==n.objects[s];for(let r=s;r<s+t;r++)if(e.words[r]!==n.words[r])return!0;return!1}
function Sn(s,{words:t,objects:e},n,r){let{kind:i,first:o,size:a,shadow:l}=s;return a?l<0||!t[n+Z.VALID]?i.fromWords(t,o):i.join(t.slice(l,l+a).map(St)):e[o]===
void 0?s.default():i.fromWire(e[o],r)}function tt({words:s}){let t=Number(s[0]),e=t%2**20;return{possessed:(e&1)===1,interval:(e>>1&2047)+1,teleports:e>>12,ownerId:(t-e)/2**20}}var Dt=class{constructor(t){
this.depth=t}depth;versions=[];get newest(){return this.versions[this.versions.length-1]}find(t){let e=this.versions.length-1;for(;e>=0&&this.versions[e].tick>t;)
e--;return e}madeAt(t){let e=this.versions[this.find(t)];return e?.tick===t?e:void 0}confirm(t,e){let n=this.madeAt(t);return n&&(n.heldUntil=Math.max(n.heldUntil,
e)),n!==void 0}store(t){let e=this.find(t.tick);e<0&&this.versions.length||(this.versions.splice(e+1,0,t),this.versions.length>this.depth&&this.versions.shift())}};
function ge(s,t,e,n){let r=s.flag(),i=r&&!s.flag(),o=t-s.count()+1;if(i)return n?.confirm(o,t)??!0;let a=r?1/0:o-s.count(),l=r?n?.newest:n?.madeAt(a),h=r?null:e.
parts.map(()=>s.flag()),c=n!==void 0&&(r||l!==void 0),d={tick:o,heldUntil:t,words:[],objects:[]};return e.parts.forEach(({first:m,size:p},v)=>{let O=h?h[v]:s.flag(),
yt=(O?!r:!r||s.flag())?l:void 0;for(let it=m;it<m+p;it++)d.words[it]=O?s.word(yt?.words[it]??0):(yt?.words??e.defaults)[it];if(p)return;let _e=O?s.bytes():null;
d.objects[m]=_e&&c?En(e,m,yt?.objects[m],_e):yt?.objects[m]}),!n||n.confirm(o,t)?!0:(c&&n.store(d),c)}function En(s,t,e,n){return s.fields.find(({first:i,size:o})=>!o&&
i===t)?.kind instanceof N?An(e??[],k(n)):k(n)}function An(s,t){return t.flatMap(([e,n=0])=>{if(Array.isArray(e))return e;if(!(e>=0&&n>=0&&e+n<=s.length))throw new u(
"sent a malformed edit");return s.slice(e,e+n)})}var Bt=class extends F{constructor(e,n){super();this.id=e;this.name=n}id;name;alive=!0;connected=!0;$is(e){return e==="Player"}},Ct=class{constructor(t,e,n,r,i){
this.id=t;this.layout=e;this.spawnedAt=n;this.around=i;this.history=new Dt(r),this.actor=new we(this)}id;layout;spawnedAt;around;actor;history;confirmed={};shown=null;targets=new Set;held=!1;relinked=!1;alive=!0;smoothed=null;get link(){
return tt(this.shown??this.history.newest)}get isMine(){return this.link.ownerId===this.around.playerId()}get isPawn(){return this.alive&&this.isMine&&this.link.
possessed}},C=Symbol("entity"),we=class extends F{$type;id;constructor(t){super(),this.$type=t.layout.name,this.id=t.id,Object.defineProperty(this,C,{value:t});
for(let e of t.layout.calls.filter(({toServer:n})=>n))Object.defineProperty(this,e.name,{value:(...n)=>t.around.call(t,e,n)})}$is(t){return t==="Actor"||this[C].
layout.lineage.includes(t)}get alive(){return this[C].alive}get owner(){return this[C].around.find(this[C].link.ownerId,!0)}get role(){return this[C].isPawn?"au\
tonomous":"simulated"}get net(){let{around:t,history:e,confirmed:n}=this[C];return{parent:t.find(Number(e.newest.words[1]),!1),confirmed:n}}get smoothed(){let t=this[C],
e=t.layout.fields.filter(r=>r.smooth),n=r=>({enumerable:!0,get:()=>t.around.smoothed(t,r)??t.actor[r.name]});return t.smoothed??=Object.create(t.actor,Object.fromEntries(
e.map(r=>[r.name,n(r)]))),t.smoothed}};var S={SPAWN:0,DESPAWN:1,UPDATE:2,CALL:3,MESSAGE:4,REPLY:5,PLAYERS_CAME:6,PLAYERS_LEFT:7,JOINED:8,PLAYERS_STATUS:9,BEAT:10},$e={ANSWERED:0,REFUSED:1},je=5,Ft=class{constructor(t,e){
this.catalog=t;this.session=e}catalog;session;sent=!1;#t=new Map;#e=0;#n=null;#i=1/0;#r=0;message(t,e,n){let r=this.catalog.message(t),i=r.toWire(r.check(e,[0,this.
session.limits.nesting]));this.#s(S.MESSAGE,[0,this.catalog.messages.indexOf(r),i],n)}call(t,e,n){let{parameters:r}=e;if(n.length>r.fields.length)throw new g(`${r.
name} takes ${r.fields.length} arguments, not ${n.length}`);let i=r.fields.find((h,c)=>c<e.required&&n[c]===void 0);if(i)throw new g(`${r.name} needs the argume\
nt ${i.name}`);let o=Object.fromEntries(n.map((h,c)=>[r.fields[c].name,h])),a=e.route==="request"?++this.#e:0,l=r.toWire(r.check(o,[-1,this.session.limits.nesting]));
return this.#s(S.CALL,[0,t,e.number,l,a],e.reliable),a?new Promise((h,c)=>this.#t.set(a,{call:e,resolve:h,reject:c})):void 0}#s(t,e,n){let{session:r}=this;if(r.
reason)throw new f(`the client is not connected: ${r.reason.text}`);if(this.#n)throw new f(`this actor is gone, since ${this.#n}; get it from the world again`);
let i=r.limits.calls_per_s;if(this.#i=Math.min(this.#i+(r.now-this.#r)*i,i*je),this.#r=r.now,this.#i<1)throw new T(`${i*je} calls in a burst is over the limit c\
alls_per_s=${i}`);!n&&!r.connected||(r.channel(n?"stream":"events").send(y(e,new w().byte(t))),this.#i--,this.sent=!0)}settle(t,e,n,r){let i=this.#t.get(t);e===
$e.ANSWERED?i?.resolve(i.call.result?.fromWire(n,r)):i?.reject(new(e===$e.REFUSED?I:st)(String(n))),this.#t.delete(t)}end(t){this.#n=t;for(let{reject:e}of this.#t.
values())e(new st(t));this.#t.clear()}};var vn=256,xn=60,ke=(s,t)=>`call ${s}.${t}`,Se=s=>`message ${s}`,$t=class{constructor(t,e,n){this.population=t;this.post=e;this.handlers=n;this.publisher=new Nt(
t,n)}population;post;handlers;publisher;player=null;beat={paused:!1,worldTick:0,networkTick:0};#t=[];#e=0;#n=[];receiveStream(t){this.#t.push(t)}receiveEvent(t,e){
let n=new P(t);this.#n.push({position:n.varint(),cameAt:e,data:n.take(n.left)})}apply(t){for(let n of this.#t.splice(0)){for(;this.#n[0]?.position<=this.#e;)this.#i(
this.#n.splice(0,1)[0].data);this.#e++,this.#i(n)}this.publisher.flush();let e=this.#n.length>vn;this.#n=this.#n.filter(({position:n,cameAt:r,data:i})=>!this.#i(
i,n>this.#e&&t-r<xn&&!e))}clear(){this.player=null,this.#s(this.population.clear());for(let t of[...this.population.players.keys()])this.#l(t)}#i(t,e=!1){let[n,
r]=[t[0],t.subarray(1)];if(n===S.SPAWN)return this.#r(r),!0;if(n===S.UPDATE){if(this.population.readUpdate(r))return!0;throw new u("sent a large update against \
a state that the client does not hold")}return n!==S.PLAYERS_CAME&&this.publisher.flush(),n===S.DESPAWN?(this.#s(this.population.readDespawns(r)),!0):this.#o(n,
k(r),e)}#r(t){let e=this.population.readSpawns(t);for(let n of e)this.publisher.cameOrWent(n.id,!1);for(let n of e)this.publisher.publish(n);for(let n of e)this.
handlers.emit("spawned",n.actor)}#s(t){for(let e of t)this.publisher.forget(e);for(let e of t)this.handlers.emit("despawned",e.actor)}#o(t,e,n){let{population:r,
handlers:i}=this,o=!1,a=(l,h)=>{let c=r.find(l,h);return o||=!c,c};switch(t){case S.MESSAGE:{let l=r.catalog.messages[e[0]],h=l.fromWire(e[1],a);if(n&&o)return!1;
i.emit(Se(l.name),h);break}case S.CALL:{let l=r.entities.get(e[0]);if(!l)return!n;let h=l.layout.calls[e[1]],c=Object.values(h.parameters.fromWire(e[2],a));if(n&&
o)return!1;for(let d of l.layout.lineage)i.emit(ke(d,h.name),l.actor,...c);break}case S.REPLY:this.post.settle(e[0],e[1],e[2],a);break;case S.PLAYERS_CAME:for(let[
l,h]of e)this.#a(l,h);break;case S.PLAYERS_STATUS:for(let[l,h,c]of e)Object.assign(r.players.get(l)??{},{name:h,connected:c});break;case S.PLAYERS_LEFT:for(let l of e)
this.#l(l);break;case S.BEAT:this.beat={paused:e[0],worldTick:e[1],networkTick:e[2]};break;case S.JOINED:this.player=r.players.get(e[1])??null,this.player&&i.emit(
"joined",this.player);break;default:throw new u(`sent a message of the unknown kind ${t}`)}return!0}#a(t,e){if(this.population.players.has(t))return;let n=new Bt(
t,e);this.population.players.set(t,n),this.publisher.cameOrWent(t,!0),this.handlers.emit("playerJoined",n)}#l(t){let e=this.population.players.get(t);e&&(e.alive=
e.connected=!1,this.population.players.delete(t),this.publisher.cameOrWent(t,!0),this.handlers.emit("playerLeft",e))}};var et=class{constructor(t,e,n){this.number=t;this.name=e;this.mailroom=n}number;name;mailroom;get flushed(){return!0}unexpected(t){throw new u(`sent a frame of\
 type ${t} on the channel ${this.name}`)}};function A(s,t,e,n=T){if(s>t[e])throw new n(`${s} bytes is over the limit ${e}=${t[e]}`)}var nt="bulk",jt="bulk.chunks",W={HELLO:0,OFFER:1,NO_SOCKET:2,PROGRESS:3,DONE:4,CANCEL:5},K={SNAPSHOT:1,BLOCK:2,UPLOAD:3};async function ze(s){let t=new Blob([s]).
stream().pipeThrough(new CompressionStream("deflate"));return new Uint8Array(await new Response(t).arrayBuffer())}async function Ke(s,t){let e=new Blob([s]).stream().
pipeThrough(new DecompressionStream("deflate")).getReader(),n=0;for(let r=await e.read();!r.done;r=await e.read())t.set(r.value,n),n+=r.value.length;if(n<t.length)
throw new RangeError("too few bytes")}var Tn=.25,Rn=30,Mn=4096,zt=class{constructor(t,e){this.session=t;this.chunkBytes=e}session;chunkBytes;#t=new Map;#e=new Set;#n=new Map;#i=Promise.resolve();#r=!1;add([
t,e,n]){let r=this.#t.get(t[1])??this.#s(t);if(!r||r.bitmap[e>>3]&1<<(e&7))return;let i=r.data.subarray(e*this.chunkBytes,(e+1)*this.chunkBytes);if(!(e>=0&&i.length))
throw new u("sent a chunk beyond the end of its payload");r.bitmap[e>>3]|=1<<(e&7),r.missing--,r.inflating++,r.progressAt=this.session.now,this.#i=this.#i.then(
async()=>{try{await Ke(n,i),r.inflating--}catch{this.#r=!0}})}#s(t){let[e,n,r,,i]=t;if(e!==K.SNAPSHOT&&e!==K.BLOCK)throw new u(`sent a payload of the kind ${e}`);
if(A(i,this.session.limits,"reliable_to_client_bytes",u),this.#e.has(n))return;if(e===K.SNAPSHOT){let c=this.#n.get(r)??n;if(n<c)return;this.#t.delete(c),this.#n.
set(r,n)}let[o,a]=[Math.ceil(i/this.chunkBytes),this.session.now],[l,h]=[new Uint8Array(i),new Uint8Array(Math.ceil(o/8))];return this.#t.set(n,{label:t,data:l,
bitmap:h,missing:o,inflating:0,progressAt:a,reportedAt:a}),this.#t.get(n)}update(){if(this.#r)throw new u("sent a chunk that does not inflate to its declared si\
ze");let t=this.session.now;for(let[e,n]of this.#t)n.missing?t-n.progressAt>=Rn?(this.#t.delete(e),this.#a(W.PROGRESS,e,new Uint8Array)):n.progressAt>n.reportedAt&&
t-n.reportedAt>=Tn&&(n.reportedAt=t,this.#a(W.PROGRESS,e,n.bitmap)):n.inflating||this.#o(n)}forget(t){this.#t.delete(t),this.#e.add(t),this.#e.size>Mn&&this.#e.
delete(this.#e.values().next().value)}#o({label:[t,e,n],data:r}){this.forget(e),this.#a(W.DONE,e,e),this.session.handlers.emit(t===K.SNAPSHOT?"snapshot":"block",
{id:e,topic:n,data:r})}#a(...t){this.session.channel(nt).send(y(t))}};var He=32,Ge=1024,_n=128*1024,On=5,Kt=class{constructor(t,e){this.session=t;this.chunkBytes=e}session;chunkBytes;#t=new Map;#e=0;#n=0;add(t,e){if(!(t instanceof
Uint8Array)||!t.length)throw new f("an upload is a Uint8Array, and not empty");if(typeof e!="string"||e.length>He)throw new f(`a topic is a string of at most ${He}\
 characters`);if(A(t.length,this.session.limits,"reliable_to_server_bytes"),this.#t.size>=Ge)throw new T(`${Ge} uploads are waiting, which is the limit`);let n=[
K.UPLOAD,++this.#e,e,0,t.length];return new Promise((r,i)=>{let o={chunks:[],cursor:0,resolve:r,reject:i};this.#t.set(n[1],o),this.#i(n,new Uint8Array(t)).then(
a=>Object.assign(o,{chunks:a}),a=>this.#t.delete(n[1])&&i(a))})}async#i(t,e){let n=[];for(let r=0;r<e.length;r+=this.chunkBytes){let i=y([t,n.length,await ze(e.
subarray(r,r+this.chunkBytes))]);A(i.length,this.session.limits,"reliable_to_server_bytes"),n.push(i)}return n}update(){let[t]=this.#t.values(),e=this.session.channel(
jt);if(!(!t||!e.flushed)){t.cursor===t.chunks.length&&this.session.now-this.#n>=On&&(t.cursor=0);for(let n=0;n<_n&&t.cursor<t.chunks.length;t.cursor++)e.send(t.
chunks[t.cursor]),n+=t.chunks[t.cursor].length,this.#n=this.session.now}}onDone(t,e){e===null?this.#t.get(t)?.reject(new I("the server refused the upload")):this.#t.
get(t)?.resolve(e),this.#t.delete(t)}failAll(t){for(let e of this.#t.values())e.reject(new x(t));this.#t.clear()}};var Ht=class{outbox;#t;constructor(t,e){this.#t=new zt(t,e),this.outbox=new Kt(t,e),t.routes.set(jt,n=>{n.length&&this.#t.add(k(n))}),t.routes.set(nt,n=>{let[r,
i,o]=k(n);r===W.DONE&&this.outbox.onDone(i,o),r===W.CANCEL&&this.#t.forget(i),r===W.OFFER&&(t.channel(nt).send(y([W.HELLO,!1])),t.channel(nt).send(y([W.NO_SOCKET])))})}update(){
this.#t.update(),this.outbox.update()}};var Pn=.9995;function Ee(s,t,e){let{turn:n}=s.type,r=s.isRotation&&X(t,e)<0?-1:1,i=e.map((o,a)=>r*o-t[a]);return n?i.map(o=>o-Math.round(o/n)*n):i}function Ae(s,t,e,n){
let r=t.map((i,o)=>i+e[o]*n);return s.isRotation?J(r):s.type.turn?r:r.map(i=>M(i,s.low,s.high))}function ve(s,t,e,n){let r=s.isRotation?X(t,e):1;if(Math.abs(r)>
Pn)return Ae(s,t,Ee(s,t,e),n);let i=Math.acos(Math.abs(r)),[o,a]=[Math.sin((1-n)*i),Math.sin(n*i)*(r<0?-1:1)];return J(t.map((l,h)=>l*o+e[h]*a))}function Ye(s,t,e,n){
let r=t.kind,{versions:i,newest:o}=s,{interval:a}=tt(o),l=m=>r.components(m.words,t.first);function h(m,p,v){let O=m.heldUntil>m.tick?Math.max(m.heldUntil,p.tick-
a):m.tick;return O>=p.tick||tt(m).teleports!==tt(p).teleports?l(v<p.tick?m:p):ve(r,l(m),l(p),Math.max(v-O,0)/(p.tick-O))}let c=e-a+1,d=s.find(c);return d<0?l(i[0]):
d<i.length-1?h(i[d],i[d+1],c):d===0||o.heldUntil>o.tick?l(o):h(i[d-1],o,Math.min(c,o.tick+n))}var Wn=64,Ln=32,Gt=class{constructor(t,e,n){this.inputs=t;this.depth=e;this.directory=n}inputs;depth;directory;activeTick=0;confirmedTick=0;#t=null;#e={};#n=null;#i=[];#r=0;get held(){
return this.#t&&Object.freeze({...this.#t.controls})}set(t,e,n,r=q){let i=({fields:l})=>Object.keys(t??{}).every(h=>l.some(c=>c.name===h)),o=e&&i(e)?e:this.inputs.
find(i)??e??this.inputs[0];if(t&&!o)throw new f("this game takes no controls, since no actor has a simulate method");let a=t&&o.check(t,[0,r]);(!a||o.name!==this.#t?.
kind.name)&&(this.#e={}),this.#t=a&&{kind:o,controls:a},this.#n=n;for(let l of a?o.fields.filter(({press:h})=>h):[])!a||R(a[l.name],l.default())||(this.#e[l.name]=
a[l.name],a[l.name]=l.default())}sample(t,e,n){let[r,i]=[this.#e,this.#n??n];if(this.#e={},this.#n=null,!e)return;let o=this.#t?.kind.name===e.name?this.#t.controls:
null,a=e.toWire(o?{...o,...r}:e.zero()),l=e.fromWire(a,this.directory),h=Math.max(Math.round((t-i)*Wn),0);this.#i.unshift({tick:t,kind:e,controls:l,wire:a,lag:h,
pressed:!!o&&Object.keys(r).length>0}),this.#i.splice(this.depth),R(a,e.toWire(e.zero()))||(this.activeTick=t)}at(t,e){let n=this.#i.find(r=>r.tick===t);return n?.
kind.name===e.name?n.controls:e.fromWire(e.toWire(e.zero()),V)}encode(t,e,n){let r=this.#i[0];if(!r||r.tick===this.#r)return null;let i=this.#r-t;if(this.#r=r.tick,
n&&this.confirmedTick>this.activeTick)return null;let o=[],a;for(let{tick:l,kind:h,wire:c,lag:d,pressed:m}of this.#i){let p=l>i;if(h.name!==r.kind.name||o.length===
3*Ln||!p&&l<=Math.max(this.confirmedTick,r.tick-e))break;!p&&!m||(o.push(r.tick-l,d,R(c,a)?null:c),a=c)}return y([0,this.inputs.findIndex(({name:l})=>l===r.kind.
name),r.tick,o])}};var qt=.15,Un=.04,In=.5,Nn=40,Ve=8,Dn=.75,Bn=.25,qe=2,Cn=.05,Fn=1.5,Xe=.3,mt=class{constructor(t,e){this.tickS=t;this.leapS=e}tickS;leapS;offset=0;tick=0;#t=null;advance(t,e){
let n=(e-this.offset)*this.tickS;if(this.#t===null||n>this.leapS)this.offset=e;else{let r=(t-this.#t)*(Math.abs(n)>qt?In:Un);this.offset+=M(e-this.offset,-r,r)}
this.#t=t,this.tick=Math.max(this.tick,t+this.offset)}},Yt=class{constructor(t){this.tickS=t}tickS;#t=[];#e=null;report(t){z(this.#t,t,Nn);let e=this.#t.slice(-Ve);
Math.max(...e)<(this.#e??0)-qt/this.tickS&&(this.#t=e),this.#e=j(this.#t).at(this.#t.length>Ve?-2:-1)??t}target(t,e){let n=t/2/this.tickS,r=this.#e??n+2*e/this.
tickS+1;return M(r,n,n+Math.max(Bn/this.tickS,2))+Dn}},Vt=class{constructor(t){this.tickS=t}tickS;#t=[];#e=0;#n=-1/0;arrived(t,e){this.#n=t,z(this.#t,t-e,Math.max(
qe/this.tickS,16));let n=j(this.#t),r=n[n.length>>1],i=n[n.length-1-Math.floor(n.length*Cn)];this.#e=Math.min(i,r+Xe/this.tickS)+Fn}target(t,e,n){return(t-this.#n)*
this.tickS<=qe?this.#e:(e/2+Math.min(2*n,Xe))/this.tickS+2}};var $n=1e-9,jn=.1,Xt=class{constructor(t,e,n){this.entity=t;this.depth=e;this.step=n;this.#t=t.layout.fields.filter(r=>r.predicted),t.held=!0,this.#s(t.confirmed)}entity;depth;step;#t;#e=new Map;#n=new Map;#i=0;#r(t){
return Object.fromEntries(this.#t.map(({name:e,kind:n})=>[e,n.check(t[e])]))}#s(t){Object.assign(this.entity.actor,this.#r(t))}release(){this.entity.held=!1,this.#s(
this.entity.confirmed)}restart(t){this.#e.clear(),this.#e.set(t,this.#r(this.entity.actor))}advance(t,e,n){let r=this.#e.get(t-1)??this.#r(this.entity.confirmed),
i=r;try{this.step(t,e),i=this.#r(this.entity.actor)}catch(o){e||n(o)}return this.#s(i),this.#e.set(t,i).delete(t-this.depth-1),!R(i,r)}agrees(t){let e=this.#e.get(
t);return e?this.#t.every(({name:n,kind:r})=>{let[i,o]=[e[n],this.entity.confirmed[n]];if(!(r instanceof B))return R(r.toWire(i),r.toWire(o));let a=r.split(o);return r.
split(i).every((l,h)=>Math.abs(l-a[h])<=$n*(1+Math.abs(l)))}):null}replay(t,e,n,r,i){let o=this.#t.filter(h=>h.smooth&&!r),a=o.map(h=>this.drawn(h,e,n)),l=this.#e.
get(t-1);this.#s(this.entity.confirmed),this.restart(t),l&&!r&&this.#e.set(t-1,l);for(let h=t+1;h<=e;h++)this.advance(h,!0,i);this.#n.clear(),this.#i=1,o.forEach(
(h,c)=>{this.#n.set(h,Ee(h.kind,this.drawn(h,e,n),a[c]))})}fade(t){this.#i*=Math.exp(-t/jn),this.#i<.001&&this.#n.clear()}drawn(t,e,n){let r=t.kind,i=this.#e.get(
e)??this.entity.actor,o=this.#e.get(e-1)??i,a=ve(r,r.split(o[t.name]),r.split(i[t.name]),n),l=this.#n.get(t);return l?Ae(r,a,l,this.#i):a}};var Je=.4,zn=.5,Kn=2,Hn=2,Gn=.1,Yn=1,Vn=1,qn={fixed:3,independent:8},Jt=class{constructor(t,e,n,r){this.session=e;this.replica=n;this.choices=r;let{population:i}=n;
this.tickS=1/t.tick_rate,this.#t=t.services.prediction.ticking,this.#e=Math.ceil(Hn/this.tickS),this.#n=new Gt(i.catalog.inputs,this.#e+1,i.find.bind(i)),this.ahead=
new mt(this.tickS,qt),this.behind=new mt(this.tickS,zn),this.#i=new Yt(this.tickS),this.#r=new Vt(this.tickS),this.#h=e.now}session;replica;choices;tickS;ahead;behind;tick=0;corrections=0;stepping=!1;#t;#e;#n;#i;#r;#s=new Map;#o=null;#a=null;#l=0;#c=0;#d=-1;#h;get#u(){
return(this.session.clock?.timeS(this.session.now)??0)/this.tickS}get#m(){return this.choices.interpolating?this.behind.tick:this.#d}get#f(){return[...this.replica.
publisher.mine].find(t=>t.isPawn&&t.layout.controls)}get controls(){return this.#n.held}setControls(t){this.#n.set(t,this.#f?.layout.controls??null,this.#m,this.
session.limits.nesting)}onState(t){t<=this.#d||(this.#d=t,this.session.now-this.#h<Je&&this.#r.arrived(this.#u,t))}onTiming(t){let[e,n]=k(t),r=this.#s.get(e);r!==
void 0&&this.#i.report(n-e+r)}simulate(){this.#y();let t=Math.floor(this.ahead.tick);(!this.tick||(t-1-this.tick)*this.tickS>Je)&&(this.tick=Math.max(t-1,this.tick),
this.#o?.restart(this.tick));let e=this.replica.beat.paused?void 0:this.#f;for(this.#b(e),this.#o?.fade(this.session.now-this.#h),this.#h=this.session.now,this.
stepping=!0,e&&(e.shown!==this.#a||e.relinked)&&this.#g(e);this.tick<t;)this.#n.sample(++this.tick,e?.layout.controls??null,this.#m),this.#s.set(this.tick,this.
ahead.offset),this.#o?.advance(this.tick,!1,this.session.handlers.report)&&(this.#n.activeTick=this.tick);this.stepping=!1;for(let n of[...this.#s.keys()].slice(
0,-this.#e))this.#s.delete(n)}#y(){let t=this.session.connected?this.session.dialer.connection?.recovery:null,e=t&&this.#t==="fixed"?this.#i.target(t.leastRttS,
t.jitterS):this.ahead.offset;this.ahead.advance(this.#u,Math.min(e,Kn/this.tickS));let n=t?this.#r.target(this.#u,t.leastRttS,t.jitterS):-this.behind.offset;this.
behind.advance(this.#u,-n)}#b(t){let e=t?.layout.lineage.map(i=>this.choices.steps.get(i)).find(Boolean),n=this.choices.predicting&&e&&t?.shown?.words[t.layout.
exact+Z.VALID];if(this.#o&&!(n&&this.#o.entity===t)&&(this.#o.release(),this.#o=null),this.#o||!n)return;let r=t.layout.controls;this.#o=new Xt(t,this.#e,(i,o)=>e(
t.actor,this.#n.at(i,r),this.tickS,o)),this.#a=null}#g(t){let{words:e,heldUntil:n}=t.shown,r=Number(e[t.layout.exact+Z.INPUT]),i=t.link.teleports!==this.#l,o=this.#a===
null;this.#a=t.shown,this.#l=t.link.teleports,this.#n.confirmedTick=Math.max(this.#n.confirmedTick,r);let a=this.#t==="independent"&&r>=n-Vn/this.tickS,l=Math.max(
this.tick-this.#e,this.replica.beat.networkTick),h=Math.min(Math.max(a?r:n,l),this.tick),c=this.#o?.agrees(h);c===!1&&this.corrections++;let{relinked:d}=t;t.relinked=
!1,(!c||d)&&this.#o?.replay(h,this.tick,this.#p,i||o,this.session.handlers.report)}get#p(){return this.ahead.tick-this.tick}send(){let{post:t}=this.replica;if(!this.
session.connected)return;let e=this.session.channel("prediction.inputs"),n=Math.ceil(Yn/this.tickS),r=this.#n.encode(qn[this.#t],n,this.#t==="fixed");r&&e.send(
r),t.sent&&e.send(y([new Y(this.#m)])),t.sent=!1,this.corrections>this.#c&&e.send(y([null,this.corrections])),this.#c=this.corrections}smoothed(t,e){let n=e.kind;
if(t.alive){if(e.predicted&&this.#o?.entity===t)return n.join(this.#o.drawn(e,this.tick,this.#p));if(this.choices.interpolating)return n.join(Ye(t.history,e,this.
behind.tick,Gn/this.tickS))}}};var Xn=[0,3,5,7,10,16,32],Jn=7,rt=class{constructor(t,e=0){this.data=t;this.#t=8*e}data;#t;get atEnd(){let t=8*this.data.length-this.#t;return t<=0||t<8&&this.data[this.
data.length-1]>>8-t===0}#e(t){if(this.#t+t>8*this.data.length)throw new u("sent a record that is cut short")}bits(t){this.#e(t);let e=0;for(let n=0,r=1;n<t;){let i=this.#t%
8,o=Math.min(8-i,t-n);e+=(this.data[(this.#t-i)/8]>>i&(1<<o)-1)*r,r*=1<<o,n+=o,this.#t+=o}return e}flag(){return this.bits(1)===1}count(){let t=0;for(;!this.flag();)
if(++t>48)throw new u("sent a count that is too large");return 2**t+this.bits(t)}word(t){let e=this.bits(3);if(e===0)return t;if(e===Jn)return L(BigInt.asIntN(64,
BigInt(this.bits(32))|BigInt(this.bits(32))<<32n));let n=this.bits(Xn[e]),r=(Math.floor(n/2)+1)*(n%2?-1:1);return typeof t=="number"&&Number.isSafeInteger(t+r)?
t+r:L(BigInt(t)+BigInt(r))}bytes(){let t=this.count()-1;return this.#e(8*t),Uint8Array.from({length:t},()=>this.bits(8))}};var Qe=40,Qn=3,Qt=class{constructor(t,e){this.catalog=t;this.around=e}catalog;around;entities=new Map;players=new Map;touched=new Set;tick=-1;#t=[];find(t,e){return(e?
this.players.get(t):this.entities.get(t)?.actor)??null}#e(t){let e=this.catalog.layouts[t.bits(this.catalog.classBits)];if(!e)throw new u("sent an actor of a cl\
ass that does not exist");return e}readUpdate(t){let e=new rt(t);this.tick=e.bits(Qe);let n=this.catalog.layouts[0],r=!0;for(let i=-1;!e.atEnd;){i+=e.count(),this.
catalog.classBits&&e.flag()&&(n=this.#e(e));let o=this.#t[i],a=o?.layout===n&&o.spawnedAt<=this.tick?o:void 0;ge(e,this.tick,n,a?.history)||(r=!1),a&&this.touched.
add(a)}return r}readSpawns(t){let e=new rt(t.subarray(0,-Qn)),n=e.bits(Qe),r=[];for(let i=0;!e.atEnd;){let o=e.count()-1;if(i=Number(e.word(i)),o>this.#t.length||
this.#t[o]||this.entities.has(i))throw new u(`spawned the actor ${i}, whose id or slot is not free`);let a=new Ct(i,this.#e(e),n,this.catalog.depth,this.around);
if(e.flag()&&(e.count(),e.count()),ge(e,n,a.layout,a.history),!a.history.newest)throw new u("spawned an actor without its whole state");this.#t[o]=a,this.entities.
set(i,a),r.push(a)}return r}clear(){let t=[...this.entities.values()];for(let e of t)e.alive=!1;return this.entities.clear(),this.#t.length=0,t}readDespawns(t){
let e=new rt(t),n=[];for(let r=-1;!e.atEnd;){r+=e.count();let i=this.#t[r];if(!i)throw new u(`despawned slot ${r}, which is empty`);this.#t[r]=void 0,this.entities.
delete(i.id),i.alive=!1,n.push(i)}return n}};var Zt=class{catalog;population;post;replica;prediction;bulk;constructor(t,e,n,r){this.catalog=new It(t,e),this.post=new Ft(this.catalog,n),this.population=new Qt(
this.catalog,{playerId:()=>n.playerId,find:(i,o)=>this.population.find(i,o),call:({id:i},o,a)=>this.prediction.stepping?void 0:this.post.call(i,o,a),smoothed:(i,o)=>this.
prediction.smoothed(i,o)}),this.replica=new $t(this.population,this.post,n.handlers),this.prediction=new Jt(e,n,this.replica,r),this.bulk=e.services.bulk&&new Ht(
n,e.services.bulk.chunk_bytes),n.routes.set("stream",i=>this.replica.receiveStream(i)),n.routes.set("events",i=>this.replica.receiveEvent(i,this.prediction.tick)),
n.routes.set("prediction.timing",i=>this.prediction.onTiming(i)),n.channel("state").accept=i=>{let o=this.population.readUpdate(i);return this.prediction.onState(
this.population.tick),o}}end(t){this.post.end(t),this.bulk?.outbox.failAll(t)}update(){this.replica.apply(this.prediction.tick),this.prediction.simulate(),this.
replica.publisher.flushHeld(),this.prediction.send(),this.bulk?.update()}};var ft={INIT:1,ACCEPT:3,DATA:4},b={PADDING:0,PING:1,ACK:2,CLOSE:3,SEGMENT:6,MESSAGE:7,FRAGMENT:8},te={RELIABLE:0,UNRELIABLE:1,NEWEST:2,TRACKED:3},xe=["closed","\
timeout","kicked","refused","full","version","schema","key","protocol","limit","too_slow","replaced","seat_lost","shutdown","error","desync"],Ze=1024,tn=11,Te=48,
U=20,ee=1e4,en={datagram_bytes:1200,unreliable_bytes:64*1024,reliable_to_client_bytes:512*2**20,reliable_to_server_bytes:16*2**20,unacknowledged_bytes:8*2**20,before_login_bytes:4096,
nesting:32,calls_per_s:2e3,timeout_s:10,resume_s:30};var Zn=127,tr=5,ne=class{due=!1;#t=[];#e=0;accept(t,e,n){let r=this.#t.findIndex(i=>i.first<t);r<0&&(r=this.#t.length),r===0&&(this.#e=n),this.#t[r]?.last===t-1?
Object.assign(this.#t[r],{last:t,reports:0}):this.#t.splice(r,0,{first:t,last:t,reports:0}),this.#t.splice(Zn),this.due||=e}write(t,e,n){if(this.due=!1,!this.#t.
length)return;let r=this.#t[0].last,i=M(Math.floor((n-this.#e)*ee),0,2097151),o=t.byte(b.ACK).varint(r).varint(i).byte(0).length-1,a=r+1;for(let l of this.#t){let h=t.
length;if(t.varint(a-l.last-1).varint(l.last-l.first).length>e){t.length=h;break}a=l.first,l.reports++,t.finish()[o]++}this.#t=this.#t.filter((l,h)=>h===0||l.reports<
tr)}};var er=.06,nr=.5,rr=64,nn=.995,ir=1.5,sr=1024,re=class{constructor(t){this.linkIsReliable=t}linkIsReliable;nextSequence=0;flightBytes=0;rttS=.2;jitterS=0;#t=.1;#e=-1;#n=[];#i=new Map;#r=new Map;#s=-1;#o=0;#a=0;#l=0;#c=0;get loss(){
return this.#c?this.#l/this.#c:0}get leastRttS(){return Math.min(this.rttS,...this.#n)}sent(t,e){this.#i.size||(this.#o=e.at),this.#i.set(t,e),this.flightBytes+=
e.sizeBytes}readAck(t,e){let n=t.varint(),r=t.varint()/ee;if(n>=this.nextSequence)throw new u("acknowledged a packet that was never sent");let i=this.#i.get(n),
o=n+1;for(let a=t.byte();a>0;a--){let l=o-1-t.varint();o=l-t.varint();for(let h of this.#i.keys()){if(h>l)break;h>=o&&this.#h(h,!0)}for(let h of this.#r.keys()){
if(h>l)break;h>=o&&this.#r.delete(h)&&this.#u(!0)}}n<=this.#s||(this.#s=n,this.#o=e,this.#a=0,i&&this.#d(Math.max(e-i.at-r,0)))}#d(t){this.#e<0?(this.rttS=t,this.#t=
t/2):(this.#t+=(Math.abs(t-this.rttS)-this.#t)/4,this.rttS+=(t-this.rttS)/8,this.jitterS+=(Math.min(Math.abs(t-this.#e),.1)-this.jitterS)/16),this.#e=t,z(this.#n,
t,rr)}#h(t,e){let n=this.#i.get(t);this.#i.delete(t),this.flightBytes-=n.sizeBytes,e?this.#u(!0):this.#r.set(t,n.at);for(let r of n.receipts)r(e)}#u(t){this.#c=
this.#c*nn+1,this.#l=this.#l*nn+(t?0:1)}detectLosses(t){let e=Math.max(this.rttS,this.#e)*1.125+2*this.jitterS+.002;for(let[n,r]of this.#i){if(n>this.#s||t-r.at<=
e)break;this.#h(n,!1)}for(let[n,r]of this.#r){let i=n<this.#s;if(this.#r.size<=sr&&!(i&&t-r>e+ir))break;this.#r.delete(n),i&&this.#u(!1)}}probeDue(t){let e=this.
rttS+4*this.#t+er,n=Math.max(e,Math.min(e*2**this.#a,nr));return!this.#i.size||t-this.#o<n?!1:(this.#o=t,this.#a++,this.linkIsReliable||this.giveUp(2),!0)}giveUp(t=this.#i.
size){for(let e of[...this.#i.keys()].slice(0,t))this.#h(e,!1)}};var or=1.25,ie=4096,ar=48*1024,lr=256,se=class{constructor(t,e,n,r){this.mailroom=e;this.#t=Uint8Array.of(ft.DATA,...t),this.recovery=new re(n),this.#r=this.#s=
r}mailroom;channels=[];urgent=[];recovery;reason=null;#t;#e=new ne;#n=new Float64Array(ie).fill(-1);#i=-1;#r;#s;handle(t,e){if(this.reason||!wt(t,this.#t))return;
let n=new P(t,this.#t.length),r=n.varint();if(r<=this.#i-ie||this.#n[r%ie]===r)return;this.#n[r%ie]=r,this.#i=Math.max(this.#i,r),this.#r=e;let i=!1;for(;n.left;){
let o=n.byte();if(o===b.PADDING)break;if(i||=o!==b.ACK,o===b.ACK)this.recovery.readAck(n,e);else if(o===b.CLOSE){this.reason={cause:xe[n.byte()]??"closed",text:ot.
decode(n.sized())};return}else if(o>=b.SEGMENT&&o<=b.FRAGMENT){if(!this.channels[n.byte()]?.read(o,n))return}else if(o!==b.PING)throw new u(`sent the unknown fr\
ame type ${o}`)}this.#e.accept(r,i,e)}poll(t){let e=this.mailroom.limits.timeout_s;if(t-this.#r>e&&(this.reason??={text:`nothing heard for ${e} s`,cause:"timeou\
t"}),this.reason)return[];this.recovery.detectLosses(t);let n=this.recovery.probeDue(t)||t-this.#s>=Math.min(or,e/4),r=[];for(;;){let i=this.#o(),o=i.length,a=o+
this.mailroom.payloadBytes+U,l=[];for(let c of this.urgent)c.write(i,a,l);if(this.recovery.flightBytes<ar)for(let c of this.channels)c.write(i,a,l);n&&i.length===
o&&i.byte(b.PING);let h=i.length>o;if(!h&&!this.#e.due)return r;r.length||this.#e.write(i,a+Te,t),h&&(this.recovery.sent(this.recovery.nextSequence,{at:t,sizeBytes:i.
length,receipts:l}),this.#s=t),r.push(this.#a(i)),n=!1}}goodbye({text:t,cause:e}){let n=this.#o().byte(b.CLOSE).byte(xe.indexOf(e));return this.#a(n.sized(H.encode(
t).subarray(0,lr)))}#o(){return new w().bytes(this.#t).varint(this.recovery.nextSequence)}#a(t){return this.recovery.nextSequence++,t.finish()}};function rn(s){
return s-tn-Te-U}var sn=4*2**20,hr=64,cr=8,pt=class extends et{#t=new w;#e=0;#n=0;#i=0;#r=new Map;#s=[];#o=0;#a=new Map;#l=new w;get#c(){return this.#e+this.#t.length}get flushed(){
return this.#i===this.#c}send(t){let e=this.mailroom.limits;A(t.length,e,"reliable_to_server_bytes"),A(this.#c-this.#i,e,"unacknowledged_bytes"),this.#t.varint(
2*t.length).bytes(t)}write(t,e,n){for(;;){let r=this.#d(e-t.length-U);if(!r)return;t.byte(b.SEGMENT).byte(this.number).varint(r.offset).sized(r.data),n.push(i=>i?
this.#h(r):this.#s.push(r))}}#d(t){if(this.#s.length)return this.#s[0].data.length<=t?this.#s.shift():void 0;let e=this.#n,n=Math.min(this.#c,this.#i+sn)-e;if(n<=
0||t<Math.min(n,hr))return;this.#n+=Math.min(n,t);let r=this.#t.finish(),i=this.#n-this.#e,o=r.slice(e-this.#e,i);return 2*i>=r.length&&(this.#t=new w().bytes(r.
subarray(i)),this.#e=this.#n),{offset:e,data:o}}#h({offset:t,data:e}){this.#r.set(t,e.length);for(let n=this.#r.get(this.#i);n;n=this.#r.get(this.#i))this.#r.delete(
this.#i),this.#i+=n}read(t,e){t!==b.SEGMENT&&this.unexpected(t);let n=e.varint(),r=e.sized();if(n>this.#o+sn)throw new u("sent reliable data beyond the window");
n>=this.#o&&r.length&&this.#a.set(n,r);for(let i=this.#a.get(this.#o);i;i=this.#a.get(this.#o))this.#a.delete(this.#o),this.#o+=i.length,this.#l.bytes(i);return this.#u(),
!0}#u(){let t=new P(this.#l.finish()),e=0;for(;ur(t);){let n=t.varint();if(n%2)throw new u("sent a message by a side channel that this client never opened");if(A(
n/2,this.mailroom.limits,"reliable_to_client_bytes",u),n/2>t.left)break;this.mailroom.inbox.push([this.name,t.take(n/2)]),e=t.position}e&&(this.#l=new w().bytes(
t.data.subarray(e)))}};function ur({data:s,position:t,left:e}){return e>=cr||s.subarray(t).some(n=>n<128)}var dr=256*1024,mr=128,fr=8,oe=class extends et{newestOnly=!1;accept=null;#t=[];#e=0;#n=0;#i=-1;#r=new Map;send(t){for(A(t.length,this.mailroom.limits,"unreliab\
le_bytes");this.#e>dr;)this.#s();this.#t.push({number:this.#n++,data:t,written:0}),this.#e+=t.length+U}#s(){this.#e-=(this.#t.shift()?.data.length??0)+U}write(t,e){
for(;this.#t.length;){let n=this.#t[0],{number:r,data:i,written:o}=n,a=e-t.length-U,l=i.length<=this.mailroom.payloadBytes,h=l?i.length:Math.min(i.length-o,Math.
max(a,mr));if(h>a)return;t.byte(l?b.MESSAGE:b.FRAGMENT).byte(this.number),(this.newestOnly||!l)&&t.varint(r),l||t.varint(i.length).varint(o),t.sized(i.subarray(
o,o+h)),n.written+=h,n.written===i.length&&this.#s()}}read(t,e){if(t===b.MESSAGE)return this.#o(this.newestOnly?e.varint():0,e.sized());t!==b.FRAGMENT&&this.unexpected(
t);let[n,r,i,o]=[e.varint(),e.varint(),e.varint(),e.sized()];if(A(r,this.mailroom.limits,"unreliable_bytes",u),i+o.length>r)throw new u("sent a fragment that do\
es not fit its message");let a=this.#r.get(n)??new Map;if(this.#r.set(n,a.set(i,o)),[...a.values()].reduce((h,c)=>h+c.length,0)<r){for(let h of[...this.#r.keys()].
slice(0,-fr))this.#r.delete(h);return!0}this.#r.delete(n);let l=new w;for(let h of j(a.keys()))l.bytes(a.get(h));return this.#o(n,l.finish())}#o(t,e){return this.
accept?this.accept(e):((!this.newestOnly||t>this.#i)&&this.mailroom.inbox.push([this.name,e]),this.#i=Math.max(this.#i,t),!0)}};var pr=16,yr=6,br=.05,gr=1,wr=.02,Re=.25,ae=class{#t=[];#e;#n;#i=-1/0;#r;constructor(t,e){this.#e=this.#n=t-e,this.#r=e}ask(t){if(t-this.#i<(this.#t.length<yr?br:
gr))return null;this.#i=t;let e=new w;return e.view(8).setFloat64(0,t,!0),e.finish()}answer(t,e){if(t.length!==16)throw new u("sent a malformed clock sample");let[
n,r]=[0,8].map(a=>G(t).getFloat64(a,!0)),i={rttS:e-n,offsetS:r-(n+e)/2};Math.abs(i.offsetS-this.#e)>i.rttS/2+Re&&(this.#t=[]),z(this.#t,i,pr);let o=[...this.#t].
sort((a,l)=>a.rttS-l.rttS).slice(0,Math.max(this.#t.length/3,1));this.#e=j(o.map(({offsetS:a})=>a))[o.length>>1],this.#t.length===1&&(this.#n=Math.max(this.#n,this.#e))}timeS(t){
let e=this.#e-this.#n,n=(t-this.#r)*(e<-Re?.9:wr);return this.#n+=e>Re?e:M(e,-n,n),this.#r=t,t+this.#n}};var kr=109,Sr=25,Er=8,Ar=4;function on(s){let t=new Uint8Array(kr);return t.set([ft.INIT,...H.encode("tickwire")]),t.set(s,Sr),t}function an(s,t){let e=Uint8Array.
of(ft.ACCEPT,...t.subarray(0,Er));return s.length===e.length+Ar&&wt(s,e)?s.subarray(e.length):null}var vr=.5,xr=.2,Tr=4,Rr=8192,Me=class{nonce=crypto.getRandomValues(new Uint8Array(32));link=null;waiting=[];fault=null;refused=!1;abandoned=!1;openedAt=1/0;initAt=-1/0},
le=class{constructor(t,e,n){this.dial=t;this.mailroom=e;this.wake=n}dial;mailroom;wake;connection=null;fault="";refused=!1;bytesSent=0;bytesReceived=0;#t=null;#e=-1/0;get transport(){
return this.#t?.link?.transport??""}#n(){let t=new Me;return this.dial({opened(e){t.abandoned?e.close():t.link=e},received:e=>{t.waiting.length<Rr&&t.waiting.push(
e),this.wake()},lost:(e,n=!1)=>{Object.assign(t,{fault:e,refused:n}),this.wake()}}),t}receive(t,e){!this.#t&&t>=this.#e&&(this.#t=this.#n());let n=this.#t;if(n){
n.link&&(n.openedAt=Math.min(n.openedAt,t));for(let r of n.waiting.splice(0)){this.bytesReceived+=r.length;let i=this.connection?null:an(r,n.nonce);if(i?this.connection=
new se(i,this.mailroom,n.link?.reliable??!1,t):this.connection?.handle(r,t),this.connection&&e(this.connection),n.abandoned)return}!this.connection&&t-n.openedAt>
Tr&&(n.fault??="the link opened, but was silent"),n.fault!==null&&(this.fault=n.fault,this.refused=n.refused,this.connection?this.connection.reason??={text:"the\
 link was lost",cause:"timeout"}:this.startOver(t+vr))}}poll(t){let e=this.#t;this.connection?this.send(this.connection.poll(t)):e?.link&&t-e.initAt>=xr&&(e.initAt=
t,this.send([on(e.nonce)]))}send(t){for(let e of t)this.bytesSent+=e.length,this.#t?.link?.send(e)}startOver(t){this.#t&&(this.#t.abandoned=!0),this.#t?.link?.close(),
this.connection?.recovery.giveUp(),this.#t=this.connection=null,this.#e=t}};var Mr=2,ln=64,_r=2,Or=3,Pr=0,_={HELLO:0,CHALLENGE:1,RESUME:2,RESUMED:3,LOG_IN:4,WELCOME:5,MAP:7,NET_SPEED:8,LOADED:9,RESTARTED:10},he=class{constructor(t,e,n,r,i){
this.options=t;this.handlers=n;this.onSchema=i;let{name:o="",token:a="",options:l={},netSpeedBytesS:h=1}=t;if(typeof o!="string"||[...o].length>ln)throw new f(`\
name must be a string of at most ${ln} characters`);if(typeof a!="string")throw new f("token must be a string");if(!Number.isInteger(h)||h<1)throw new f("netSpe\
edBytesS must be above 0");if(l?.constructor!==Object)throw new f("options must be a plain object");y(l),this.dialer=new le(e,this,r),this.routes.set("clock",c=>this.
clock?.answer(c,this.now)),this.routes.set("session",c=>this.#d(k(c)))}options;handlers;onSchema;limits=en;inbox=[];dialer;routes=new Map;now=-1/0;clock=null;playerId=0;map={
name:"",settings:{},value:null};connected=!1;reason=null;finished=!1;#t=[];#e=[];#n=null;#i=null;#r=0;#s=null;get payloadBytes(){return rn(Math.min(this.limits.
datagram_bytes,Ze))}channel(t){let e=this.#t.find(n=>n.name===t);if(!e)throw new u(`has no channel ${t}`);return e}receive(t){this.now=Math.max(t,this.now),this.
clock||(this.#s??=this.now+this.limits.timeout_s),this.dialer.receive(this.now,e=>{e.channels.length||this.#o(e);for(let[n,r]of this.inbox.splice(0)){if(this.reason)
return;n==="control"?this.#a(k(r),e):this.routes.get(n)?.(r)}})}#o(t){t.channels=t.urgent=[new pt(0,"control",this)],t.channels[0].send(y([_.HELLO,Mr,null]))}#a([
t,...e],n){if(t===_.CHALLENGE&&this.#n)this.#i=e,n.channels[0].send(y([_.RESUME,e[0],this.#n[1]]));else if(t===_.CHALLENGE&&!this.clock)this.#c(e),this.#l(n);else if(t===
_.RESUMED&&this.#n&&!this.connected)this.#l(n),this.handlers.emit("resumed",!1);else if(t===_.RESTARTED&&this.#i&&!this.connected)this.playerId=0,this.#r++,this.
handlers.emit("resumed",!0),this.reason||this.#c(this.#i),this.reason||this.#l(n);else throw new u(`sent the login message ${t} out of turn`)}#l(t){t.urgent=[t.
channels[0],...this.#e],t.channels=[t.channels[0],...this.#t],this.connected=!0,this.#s=null}#c([t,e,,n,r,i,o]){let a=[["session",te.RELIABLE,1],...i];this.limits=
r,this.#t=a.map(([p,v],O)=>v===te.RELIABLE?new pt(O+1,p,this):Object.assign(new oe(O+1,p,this),{newestOnly:v===te.NEWEST})),this.#e=this.#t.filter((p,v)=>a[v][2]===
Pr),this.clock=new ae(n,this.now),this.onSchema(e,o);let{name:l="",token:h="",options:c={},netSpeedBytesS:d}=this.options,m=y([_.LOG_IN,t,0,l,h,c,this.#n]);try{
A(m.length,r,"before_login_bytes")}catch(p){p instanceof T&&this.close({text:`the login of ${p.message}`,cause:"limit"});return}this.channel("session").send(m),
d&&this.channel("session").send(y([_.NET_SPEED,d]))}#d([t,...e]){if(t===_.WELCOME)[this.playerId]=this.#n=e.slice(1);else if(t===_.MAP)this.#h(...e);else throw new u(
`sent the login message ${t} out of turn`)}async#h(t,e,n){let r=++this.#r;try{let i=this.options.loadMap?.(e,n)??null;if(i instanceof Promise&&(i=await i),r!==this.#r||
this.reason)return;this.map={name:e,settings:n,value:i},this.channel("session").send(y([_.LOADED,t])),this.handlers.emit("mapLoaded",e)}catch(i){if(r!==this.#r)
return;this.handlers.report(i),this.close({text:`the client could not load the map "${e}": ${i}`,cause:"error"})}}send(){let t=this.connected&&this.playerId&&this.
clock?.ask(this.now);t&&this.channel("clock").send(t),this.dialer.poll(this.now),this.reason?this.#m(this.reason):this.#u()}#u(){let{dialer:t,now:e}=this,n=t.connection?.
reason;if(t.refused)this.close({text:t.fault,cause:"refused"});else if(n&&(n.cause!=="timeout"||!this.#n||!this.limits.resume_s))this.close(n);else if(e>=(this.#s??
1/0))this.close({text:`no answer from the server${t.fault&&`: ${t.fault}`}`,cause:"timeout"});else if(n){if(t.startOver(e),!this.connected)return;this.connected=
!1,this.#s=e+this.limits.resume_s,this.handlers.emit("reconnecting")}}close(t){this.reason||(this.reason=t,this.connected=!1,this.#s=this.now+_r,this.dialer.poll(
this.now),this.#m(t),this.handlers.emit("disconnected",t),this.handlers.clear())}#m(t){let e=this.dialer.connection;(!(!e?.reason&&e?.channels.some(r=>!r.flushed))||
t.cause==="protocol"||this.now>=(this.#s??0))&&this.finish()}finish(){let{connection:t}=this.dialer;for(let e=0;e<Or&&t&&this.reason;e++)this.dialer.send([t.goodbye(
this.reason)]);this.dialer.startOver(1/0),this.finished=!0}};var ce=class{#t;#e;constructor(t,e){this.#t=t,this.#e=e}get tick(){let t=this.#e();if(!t)return 0;let{paused:e,worldTick:n,networkTick:r}=t.replica.beat;return e?
n:n+t.prediction.tick-r}get paused(){return this.#e()?.replica.beat.paused??!1}get players(){return[...this.#e()?.population.players.values()??[]]}get map(){return this.#t.
map.value}get mapName(){return this.#t.map.name}get settings(){return this.#t.map.settings}#n(t=[],e){let n=e===void 0?void 0:this.#e()?.catalog.under(e);return[
...t].filter(({layout:r})=>n?.includes(r)??!0)}all(t){return this.#n(this.#e()?.population.entities.values(),t).map(({actor:e})=>e)}get(t){return this.#e()?.population.
entities.get(t)?.actor??null}one(t){let e=this.all(t);if(e.length!==1)throw new f(`expected one ${t}, but ${e.length} are in view`);return e[0]}mine(t){return this.#n(
this.#e()?.replica.publisher.mine,t).sort((n,r)=>Number(r.isPawn)-Number(n.isPawn)||n.id-r.id)[0]?.actor??null}player(t){return this.#e()?.population.players.get(
t)??null}};var hn=16,Wr=.1,cn=["joined","spawned","despawned","playerJoined","playerLeft","mapLoaded","snapshot","block","reconnecting","resumed","disconnected"],ue=class{world;joined;steps=new Map;predicting=!0;interpolating=!0;#t;#e;#n;#i;#r=null;#s=[];#o=null;#a=-1/0;#l=!1;constructor(t){
this.#t=t.clock??(()=>performance.now()/1e3),this.#e=new bt(t.onError??(r=>console.error(r)));let e=()=>{let r=this.#t();this.#l||r-this.#a>Wr&&r-this.#n.now>hn/
2e3&&this.#d()},n=t.dial??Ue(t);this.#n=new he(t,n,this.#e,t.clock?()=>{}:e,this.#c.bind(this)),this.world=new ce(this.#n,()=>this.#r),this.joined=new Promise((r,i)=>{
this.#e.add("joined",r),this.#e.add("disconnected",({text:o,cause:a})=>{this.#r?.end(`disconnected: ${o}`),i(new(a==="refused"?I:x)(o))})}),this.joined.catch(()=>{}),
t.clock||(this.#i=setInterval(e,hn)),(t.leaveWithPage??!0)&&globalThis.addEventListener?.("pagehide",this.#u)}#c(t,e){this.#r&&(this.#r.end("the server restarte\
d from a save"),this.#r.replica.clear(),this.#o=this.controls);let n=new Zt(t,e,this.#n,this);this.#r=n;for(let r of this.#s.splice(0))this.#e.guard(()=>r(n.catalog));
this.#e.guard(()=>n.prediction.setControls(this.#o))}get player(){return this.#r?.replica.player??null}get reason(){return this.#n.reason}get serverTimeS(){return this.#n.
clock?.timeS(this.#n.now)??0}get controls(){return this.#r?this.#r.prediction.controls:this.#o}set controls(t){this.#r?.prediction.setControls(t),this.#o=t}get stats(){
let{transport:t,bytesSent:e,bytesReceived:n,connection:r}=this.#n.dialer,{corrections:i=0,tickS:o=0,ahead:a,behind:l}=this.#r?.prediction??{},{rttS:h=0,loss:c=0}=r?.
recovery??{},[d,m]=[a?.offset??0,0-(l?.offset??0)].map(p=>p*o*1e3);return{transport:t,rttMs:h*1e3,loss:c,bytesSent:e,bytesReceived:n,corrections:i,leadMs:d,delayMs:m}}update(){
if(this.#l)throw new f("update() was called from inside an update");this.#a=this.#t(),this.#d()}#d(){let t=this.#n;this.#l=!0;try{t.finished||t.receive(this.#t()),
t.reason||this.#r?.update(),t.finished||t.send()}catch(e){let n=e instanceof u?e.message:`sent something unreadable (${e})`;t.close({text:`protocol error: the s\
erver ${n}`,cause:"protocol"}),t.finish()}this.#l=!1,t.finished&&this.#m()}#h(t){this.#r?t(this.#r.catalog):this.#s.push(t)}on(t,e){if(!cn.includes(t))throw new f(
`there is no event ${t}; there are ${cn.join(", ")}`);return this.#e.add(t,e)}onChange(t,e,n){return this.#h(r=>{let{fields:i}=r.under(t)[0];return i.some(o=>o.
name===e)||dt(t,"field",e,i)}),this.#e.add(be(t,e),n)}onCall(t,e,n){return this.#h(r=>{let i=r.under(t)[0].calls.filter(({toServer:o})=>!o);return i.some(o=>o.name===
e)||dt(t,"call to clients",e,i)}),this.#e.add(ke(t,e),n)}onMessage(t,e){return this.#h(n=>n.message(t)),this.#e.add(Se(t),e)}predict(t,e){this.#h(n=>{if(!n.under(
t).some(({controls:r})=>r))throw new f(`${t} has no simulate method`)}),this.steps.set(t,e)}send(t,e={},{reliable:n=!0}={}){if(!this.#r?.replica.player)throw new f(
"the client has not joined; await client.joined first");this.#r.post.message(t,e,n)}upload(t,e=""){if(!this.player||this.reason)throw new f("the client is not i\
n the game; await client.joined first");if(!this.#r?.bulk)throw new f("the game has no bulk channel; add Bulk() to its services");return this.#r.bulk.outbox.add(
t,e)}close(t="the player left"){this.#n.close({text:t,cause:"closed"}),this.#n.finished&&this.#m()}#u=()=>{this.close(),this.#n.finish()};#m(){clearInterval(this.#i),
globalThis.removeEventListener?.("pagehide",this.#u)}};function Yo(s={}){return new ue(s)}export{g as FieldError,T as LimitError,u as ProtocolError,I as Refused,st as RequestFailed,x as TickwireError,f as UsageError,Yo as connect};
