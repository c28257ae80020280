// The tickwire browser client, built from clients/js. MIT licence.
var x=class extends Error{name="TickwireError"},w=class extends x{name="FieldError"},T=class extends x{name="LimitError"},f=class extends x{name="UsageError"},u=class extends x{name="\
ProtocolError"},I=class extends x{name="Refused"},st=class extends x{name="RequestFailed"};var bt=class{constructor(t){this.report=t}report;#t=new Map;add(t,e){return this.#t.set(t,[...this.#t.get(t)??[],e]),()=>{this.#t.set(t,this.#t.get(t)?.filter(n=>n!==
e)??[])}}emit(t,...e){for(let n of this.#t.get(t)??[])this.guard(()=>n(...e))}clear(){this.#t.clear()}guard(t){try{t()}catch(e){this.report(e)}}};function Pe(s,t){let e=new WebSocket(s),n=setTimeout(()=>e.close(),5e3);e.binaryType="arraybuffer",e.onmessage=({data:r})=>t.received(new Uint8Array(r)),e.onclose=
({code:r})=>{clearTimeout(n),t.lost(`the WebSocket to ${s} closed with code ${r}`)},e.onopen=()=>{clearTimeout(n),t.opened({transport:"websocket",reliable:!0,send(r){
e.readyState===e.OPEN&&e.bufferedAmount<1048576&&e.send(r)},close:()=>e.close()})}}var H=new TextEncoder,ot=new TextDecoder("utf-8",{ignoreBOM:!0});function gt(s){return Uint8Array.from(s.match(/../g)??[],t=>Number.parseInt(t,16))}function wt(s,t){
return t.every((e,n)=>s[n]===e)}function G(s){return new DataView(s.buffer,s.byteOffset,s.length)}var k=class{length=0;#t=new Uint8Array(64);#e(t){if(this.length+
t>this.#t.length){let e=new Uint8Array(Math.max(2*this.#t.length,this.length+t));e.set(this.#t),this.#t=e}return this.length+=t,this.length-t}byte(t){let e=this.#e(
1);return this.#t[e]=t,this}bytes(t){let e=this.#e(t.length);return this.#t.set(t,e),this}view(t){let e=this.#e(t);return new DataView(this.#t.buffer,e,t)}varint(t){
let e=t;for(;e>=128;e=Math.floor(e/128))this.byte(e%128+128);return this.byte(e)}sized(t){return this.varint(t.length).bytes(t)}finish(){return this.#t.subarray(
0,this.length)}},P=class{constructor(t,e=0){this.data=t;this.position=e}data;position;get left(){return this.data.length-this.position}byte(){if(this.left<1)throw new u(
"sent a frame that is cut short");return this.data[this.position++]}take(t){if(t>this.left)throw new u("sent a frame that is cut short");return this.position+=t,
this.data.subarray(this.position-t,this.position)}varint(){let t=0;for(let e=0;e<56;e+=7){let n=this.byte();if(t+=(n&127)*2**e,n<128)return t}throw new u("sent \
a number longer than 8 bytes")}sized(){return this.take(this.varint())}};var fn=2500,pn=100,at=256;async function Ue(s,t){if(typeof WebTransport>"u")throw new Error("there is no WebTransport here; it needs a recent browser, and a pag\
e from https or localhost");let[e,n]=s.replace(/^wt:/,"https:").split("#key="),r=new WebTransport(e,n?{serverCertificateHashes:[{algorithm:"sha-256",value:gt(n)}]}:
{}),i=r.closed.then(()=>"the WebTransport session was closed",String),o=setTimeout(()=>r.close(),fn);await r.ready.finally(()=>clearTimeout(o));let a=Object.assign(
r.datagrams,{incomingHighWaterMark:at,incomingMaxBufferedDatagrams:at,outgoingHighWaterMark:at,outgoingMaxBufferedDatagrams:at}),l=(a.createWritable?.()??a.writable).
getWriter();t.opened({transport:"webtransport",reliable:!1,send(c){(l.desiredSize??-1/0)>-at&&l.write(c).catch(We)},close:()=>{setTimeout(()=>r.close(),pn)}});let h=yn(
a.readable.getReader(),t).catch(We);Promise.all([i,h]).then(([c])=>t.lost(c))}async function yn(s,t){for(let e=await s.read();!e.done;e=await s.read())t.received(
e.value)}function We(){}var bn=2e3,Le=["auto","webtransport","websocket"],gn=/^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;function Ie({url:s=globalThis.location?.origin,transport:t="\
auto",token:e}){if(!Le.includes(t))throw new f(`transport is one of ${Le}, not ${t}`);if(!/^(https?|wss?|wt):\/\/[^/]/.test(s))throw new f(`url must start with \
http://, https://, ws://, wss:// or wt://, not ${s}`);let n=s.startsWith("wt:")?s:null,r=new URL(s.replace(/^ws/,"http").replace(/#.*/,"")),i=/^(https|wss|wt):/.
test(s)||gn.test(r.hostname)||s.endsWith("#key=any");if(e&&!i)throw new f(`${r.origin} does not prove who it is, so anyone on the way could take the token; use \
https:// or wss://, which have TLS, or end the url in #key=any to accept whoever answers`);let o=t!=="webtransport"&&!n,a=!1;async function l(h){let{webtransport:c,
refusal:d}=n?{webtransport:n,refusal:""}:await wn(r);if(d)return h.lost(d,!0);if(!o||c&&t==="auto"&&!a)try{if(!c)throw new Error(`${r} offers no WebTransport`);
return a=!0,await Ue(c,{...h,received(m){a=!1,h.received(m)}})}catch(m){if(!o)throw m}Pe(r.href.replace(/^http/,"ws"),h)}return h=>{l(h).catch(c=>h.lost(String(
c)))}}async function wn(s){try{let t=`${s.origin}${s.pathname.replace(/\/$/,"")}/tickwire.json`,e=globalThis.location?`?origin=${encodeURIComponent(location.origin)}`:
"",n=await fetch(t+e,{signal:AbortSignal.timeout(bn)}),r=await n.text();return n.status===403&&r.includes("?origins=")?{refusal:r.trim()}:{...JSON.parse(r)}}catch{
return{}}}var kt=new DataView(new ArrayBuffer(8));function U(s){return Number.isSafeInteger(Number(s))?Number(s):s}function Et(s){return kt.setBigInt64(0,BigInt(s)),kt.getFloat64(
0)}function Ne(s){return kt.setFloat64(0,s),U(kt.getBigInt64(0))}var Ce=256,Y=class{constructor(t){this.value=t}value};function y(s,t=new k){return de(t,s,0),t.finish()}function E(s){let t=new P(s),e=Fe(t,0);if(t.left)throw new u(
"sent bytes after the end of a message");return e}function de(s,t,e){if(e>Ce)throw new w("a value is nested too deeply to be sent");if(t==null)s.byte(192);else if(typeof t==
"boolean")s.byte(t?195:194);else if(typeof t=="bigint"||Number.isSafeInteger(t)&&!Object.is(t,-0))kn(s,BigInt(t));else if(typeof t=="number"||t instanceof Y)s.byte(
203).view(8).setFloat64(0,t instanceof Y?t.value:t);else if(typeof t=="string"){let n=H.encode(t);St(s,n.length,32,160,217,218).bytes(n)}else if(t instanceof Uint8Array)
St(s,t.length,0,0,196,197).bytes(t);else if(Array.isArray(t)){St(s,t.length,16,144,0,220);for(let n of t)de(s,n,e+1)}else if([Object.prototype,null].includes(Object.
getPrototypeOf(t))){let n=Object.entries(t);St(s,n.length,16,128,0,222);for(let r of n.flat())de(s,r,e+1)}else throw new w(`${String(t)} is not plain data, so i\
t cannot be sent`)}function St(s,t,e,n,r,i){return t<e?s.byte(n+t):t<256&&r?s.byte(r).byte(t):t<65536?s.byte(i).view(2).setUint16(0,t):(s.byte(i+1),s.view(4).setUint32(
0,t)),s}function kn(s,t){if(t>=-32n&&t<128n){s.byte(Number(t)&255);return}let e=t<0n?BigInt.asIntN:BigInt.asUintN,n=[8,16,32,64].findIndex(r=>e(r,t)===t);if(n<0)
throw new w(`${t} does not fit in 64 bits`);s.byte((t<0n?208:204)+n);for(let r=(8<<n)-8;r>=0;r-=8)s.byte(Number(t>>BigInt(r)&0xffn))}function Fe(s,t){if(t>Ce)throw new u(
"sent a value that is nested too deeply");let e=s.byte(),n=r=>Number(De(s,r,!1));if(e<128)return e;if(e<144)return Be(s,e-128,t);if(e<160)return me(s,e-144,t);if(e<
192)return ot.decode(s.take(e-160));if(e>=224)return e-256;if(e===192)return null;if(e===194||e===195)return e===195;if(e>=196&&e<=198)return new Uint8Array(s.take(
n(e-196)));if(e===202)return G(s.take(4)).getFloat32(0);if(e===203)return G(s.take(8)).getFloat64(0);if(e>=204&&e<=211)return De(s,e&3,e>=208);if(e>=217&&e<=219)
return ot.decode(s.take(n(e-217)));if(e===220||e===221)return me(s,n(e-219),t);if(e===222||e===223)return Be(s,n(e-221),t);throw new u(`sent the MessagePack typ\
e ${e}, which this client does not read`)}function De(s,t,e){let n=G(s.take(1<<t));return t===0?e?n.getInt8(0):n.getUint8(0):t===1?e?n.getInt16(0):n.getUint16(0):
t===2?e?n.getInt32(0):n.getUint32(0):U(e?n.getBigInt64(0):n.getBigUint64(0))}function me(s,t,e){if(t>s.left)throw new u("sent a message that is cut short");return Array.
from({length:t},()=>Fe(s,e+1))}function Be(s,t,e){let n=me(s,2*t,e);return Object.fromEntries(Array.from({length:t},(r,i)=>[String(n[2*i]),n[2*i+1]]))}var V=()=>null,q=64;function lt([s,t]=[0,q],e=1){return[s+e,t]}var S=class{constructor(t){this.label=t}label;toWire(t){return t}fromWire(t,e){return this.check(
t)}wrong(t,e){let n=typeof e=="object"&&e?Object.prototype.toString.call(e):String(e);throw new w(`${this.label} must be ${t}, not ${typeof e} ${n.slice(0,40)}`)}checkLength(t,e=1/0){
if(t>e)throw new w(`${this.label} has length ${t}, above its max_length of ${e}`)}};function R(s,t){if(s===t)return!0;if(typeof s!="object"||typeof t!="object"||
!s||!t)return!1;if(Symbol.iterator in s&&Symbol.iterator in t){let[e,n]=[[...s],[...t]];return e.length===n.length&&e.every((r,i)=>R(r,n[i]))}return[s,t].every(
e=>e.constructor===Object)&&R(Object.entries(s),Object.entries(t))}var ht=class extends S{constructor(e,n){super(e);this.type=n}type;zero(){return new Uint8Array}check(e){return e instanceof Uint8Array||this.wrong("a Uint8Array",
e),this.checkLength(e.length,this.type.max_length),new Uint8Array(e)}},At=class extends ht{zero(){return""}check(t){return typeof t!="string"&&this.wrong("a str\
ing",t),t.length>(this.type.max_length??1/0)&&this.checkLength([...t].length,this.type.max_length),t}},F=class{},$=class extends S{constructor(e,n){super(e);this.
target=n}target;zero(){return null}check(e){return e===null||e instanceof F&&e.$is(this.target)?e:this.wrong(`a ${this.target} or null`,e)}toWire(e){return e instanceof
F&&e.alive?e.id:0}fromWire(e,n){return e?n(e,this.target==="Player"):null}},vt=class extends S{constructor(e,n){super(e);this.values=n}values;zero(){return this.
values[0]}check(e){return this.values.includes(e)?e:this.wrong(`one of ${this.values.join(", ")}`,e)}toWire(e){return this.values.indexOf(e)}fromWire(e){return this.
check(this.values[e])}};var N=class extends S{constructor(e,n,r){super(e);this.item=n;this.maxLength=r}item;maxLength;itemsOf(e){return Array.isArray(e)||e instanceof Set?[...e]:this.wrong(
"an array or a Set",e)}build(e){return e}zero(){return this.build([])}check(e,n){let r=this.itemsOf(e);return this.checkLength(r.length,this.maxLength),this.build(
r.map(i=>this.item.check(i,lt(n))))}toWire(e){return this.itemsOf(e).map(n=>this.item.toWire(n))}fromWire(e,n){return this.build(e.map(r=>this.item.fromWire(r,n)))}},
xt=class extends N{build(t){return new Set(this.item instanceof $?t.filter(Boolean):t)}},Tt=class extends N{constructor(e,n,r,i){super(e,new ct(e,[n,r]),i);this.
key=n}key;check(e,n){return super.check(e,lt(n,-1))}itemsOf(e){return e instanceof Map?[...e]:this.wrong("a Map",e)}build(e){let n=e;return new Map(this.key instanceof
$?n.filter(([r])=>r):n)}},ct=class extends S{constructor(e,n){super(e);this.kinds=n}kinds;zero(){return this.kinds.map(e=>e.zero())}check(e,n){let r=this.kinds.
length;return(!Array.isArray(e)||e.length!==r)&&this.wrong(`an array of ${r} values`,e),this.kinds.map((i,o)=>i.check(e[o],lt(n)))}toWire(e){return this.kinds.map(
(n,r)=>n.toWire(e[r]))}fromWire(e,n){return this.kinds.map((r,i)=>r.fromWire(e[i],n))}},Rt=class extends S{constructor(e){super(e.label);this.kind=e}kind;zero(){
return null}check(e,n){return e===null?null:this.kind.check(e,n)}toWire(e){return e===null?null:this.kind.toWire(e)}fromWire(e,n){return e===null?null:this.kind.
fromWire(e,n)}},Mt=class extends S{constructor(e,n,r=!1){super(e);this.name=e;this.fields=n;this.recursive=r}name;fields;recursive;#t(e){return Object.fromEntries(
this.fields.map((n,r)=>[n.name,e(n,r)]))}zero(){return this.#t(e=>e.default())}check(e,n){(typeof e!="object"||!e||Symbol.iterator in e)&&this.wrong("an object",
e);let[r,i]=lt(n);if(this.recursive&&r>Math.min(i,q))throw new T(`${this.label} is nested too deeply, over the limit nesting=${Math.min(i,q)}`);let o=this.fields.
map(l=>l.name),a=Object.keys(e).find(l=>l!=="$type"&&!o.includes(l));if(a)throw new w(`${this.label} has no field ${a}; it has ${o.join(", ")}`);return this.#t(
l=>{let h=Object.hasOwn(e,l.name)?e[l.name]:void 0;return h===void 0&&!this.recursive?l.default():l.kind.check(h===void 0?l.default():h,[r,i])})}toWire(e){return this.
fields.map(({name:n,kind:r})=>r.toWire(e[n]))}fromWire(e,n){return this.#t(({kind:r},i)=>r.fromWire(e[i],n))}},_t=class extends S{constructor(e,n,r=0){super(e);
this.choices=n;this.zeroPosition=r}choices;zeroPosition;#t(e){let n=this.choices.map(({name:i})=>i),r=n.indexOf(e?.$type??"");return r<0?this.wrong(`an object w\
hose $type is one of ${n.join(", ")}`,e):r}zero(){return this.check({$type:this.choices[this.zeroPosition].name})}check(e,n){let r=this.choices[this.#t(e)];return{
$type:r.name,...r.check(e,n)}}toWire(e){let n=this.#t(e);return[n,this.choices[n].toWire(e)]}fromWire(e,n){let[r,i]=e;return{$type:this.choices[r].name,...this.
choices[r].fromWire(i,n)}}};function M(s,t,e){return Math.min(Math.max(s,t),e)}function j(s){return[...s].sort((t,e)=>t-e)}function z(s,t,e){s.push(t)>e&&s.shift()}function X(s,t){return s.
reduce((e,n,r)=>e+n*t[r],0)}function J(s){let t=Math.sqrt(X(s,s))||1;return s.map(e=>e/t)}var En=2**52,Sn=["x","y","z","w"],D=class extends S{size=1;toWords(t){return[this.toWire(t)]}fromWords(t,e){return this.fromWire(t[e],V)}},Ot=class extends D{zero(){
return!1}check(t){return typeof t=="boolean"||t===0||t===1?!!t:this.wrong("a boolean",t)}toWords(t){return[Number(t)]}};function $e(s,t,e,n,r){if(e>=n&&e<=r)return e;
let[i,o]=e>r?["above its max",t.max]:["below its min",t.min];if(o===void 0)throw new w(`${s} is ${e}, too far from zero to be sent`);if(!t.clamp)throw new w(`${s}\
 is ${e}, ${i} of ${o}`);return o}var Pt=class extends D{constructor(e,n){super(e);this.type=n;this.#t=[n.min,n.max].every(r=>Number.isSafeInteger(r??0))?Number:
BigInt}type;#t;zero(){let{min:e=0,max:n=0}=this.type;return e>0?this.#t(e):this.#t(n>=0?0n:n)}check(e){typeof e!="bigint"&&!Number.isInteger(e)&&this.wrong("a w\
hole number",e);let{min:n=-(2n**63n),max:r=2n**63n-1n}=this.type;return this.#t($e(this.label,this.type,e,n,r))}toWire(e){return U(BigInt(e))}},B=class extends D{constructor(e,n){
super(e);this.type=n;let r=n.step?1/n.step:0;this.scale=Math.abs(r-Math.round(r))<=1e-12*r?Math.round(r):r;let i=n.step?En*n.step:Number.MAX_VALUE;this.low=Number(
n.min??-i),this.high=Number(n.max??i),this.#t=Math.floor(this.low*this.scale+1e-9)+0,this.#e=Math.ceil(this.high*this.scale-1e-9)+0,this.isRotation=n.type==="qu\
at"}type;scale;low;high;isRotation;#t;#e;zero(){return this.join(this.isRotation?[0,0,0,1]:Array(this.size).fill(M(0,this.low,this.high)))}check(e){let n=this.split(
e).map(i=>(Number.isFinite(i)||this.wrong(this.size>1?"made of finite numbers":"a finite number",i),Number($e(this.label,this.type,i,this.low,this.high))));if(!this.
isRotation)return this.join(n);let r=X(n,n);if(!r)throw new w(`${this.label} is all zeros, which is no rotation`);return this.join(Math.abs(r-1)<1e-9?n:J(n))}#n(e){
return this.scale?e>=this.high?this.#e:e<=this.low?this.#t:Math.floor(e*this.scale+.5):e}#r(e){if(!this.scale)return[...e];let n=e.map(r=>r>=this.#e?this.high:r<=
this.#t?this.low:r/this.scale);return this.isRotation?J(n):n}toWire(e){let n=this.split(e).map(r=>this.#n(r));return this.size>1?n:n[0]}fromWire(e){return this.
join(this.#r((this.size>1?e:[e]).map(Number)))}toWords(e){return this.split(e).map(n=>this.scale?this.#n(n):Ne(n))}components(e,n){return this.#r(e.slice(n,n+this.
size).map(this.scale?Number:Et))}fromWords(e,n){return this.join(this.components(e,n))}},Wt=class extends B{split(t){return[t]}join(t){return t[0]}},Q=class extends B{constructor(e,n,r){
super(e,n);this.size=r}size;split(e){if(Array.isArray(e)&&e.length===this.size)return e;let n=Sn.slice(0,this.size);return(typeof e!="object"||!e||Array.isArray(
e))&&this.wrong(`{${n}}`,e),n.map(r=>e[r])}join([e,n,r,i]){return this.size===2?{x:e,y:n}:this.size===3?{x:e,y:n,z:r}:{x:e,y:n,z:r,w:i}}},Ut=class extends D{constructor(e,n){
super(e);this.type=n;this.#t=new Map(Object.entries(n.members))}type;#t;zero(){return this.type.flags?[]:[...this.#t.keys()][0]}check(e){return this.fromWire(this.
toWire(e))}#e(e){return this.#t.get(e)??this.wrong(`one of ${[...this.#t.keys()].join(", ")}`,e)}toWire(e){return this.type.flags?(Array.isArray(e)||this.wrong(
`an array of ${this.type.name} names`,e),U(e.reduce((n,r)=>n|BigInt(this.#e(r)),0n))):this.#e(e)}fromWire(e){let n=[...this.#t];return this.type.flags?n.filter(
([,r])=>BigInt(r)&BigInt(e)).map(([r])=>r):n.find(([,r])=>r===e)?.[0]??this.wrong(`a member of ${this.type.name}`,e)}};function Lt(s,t,e=[]){let n=r=>Lt(s,r,e);switch(t.type){case"bool":return new Ot(s);case"int":return new Pt(s,t);case"float":return new Wt(s,t);case"vec2":return new Q(
s,t,2);case"vec3":return new Q(s,t,3);case"quat":return new Q(s,t,4);case"enum":return new Ut(s,t);case"literal":return new vt(s,t.values);case"str":return new At(
s,t);case"bytes":return new ht(s,t);case"reference":return new $(s,t.target);case"list":case"tuple":return new N(s,n(t.item),t.max_length);case"set":case"frozen\
set":return new xt(s,n(t.item),t.max_length);case"dict":return new Tt(s,n(t.key),n(t.value),t.max_length);case"fixed":return new ct(s,t.items.map(n));case"optio\
nal":return new Rt(n(t.item));case"struct":return ut(t.name,t.fields,t.linked);case"link":return e[t.to];case"choice":return new _t(s,t.items.map(n),t.zero);default:
throw new u(`declares ${s} as ${t.type}, which this client does not know; update it`)}}function ut(s,t,e){let n=[{name:s,fields:t},...e??[]].map(i=>({...i,made:[]})),
r=n.map(i=>new Mt(i.name,i.made,!!e));for(let i of n)i.made.push(...Object.entries(i.fields).map(o=>fe(i.name,...o,r)));return r[0]}function fe(s,t,e,n=[]){let r=Lt(
`${s}.${t}`,e,n),i=e.default===void 0?void 0:E(gt(e.default));return{name:t,kind:r,press:e.press??!1,default:()=>i===void 0?r.zero():r.fromWire(i,V)}}function pe({
type:s,item:t,key:e,value:n,items:r=[],fields:i={},linked:o=[]}){let a=[t,e,n,...r,...Object.values(i),...o];return s==="reference"||a.some(l=>l&&pe(l))}var Z={PREDICTORS:0,INPUT:1,SEED:2,SIZE:3},be={OWNER:1,EVERYONE:2,NOBODY:3},ye=class{constructor(t,e){this.name=t;this.lineage=[t,...e.bases],this.controls=e.controls&&
ut(e.controls.name,e.controls.fields,e.controls.linked),this.#e([0,0]);let n=0;for(let[r,i]of Object.entries(e.fields)){let o=fe(t,r,i),{kind:a}=o,l=a instanceof
D?this.#e(a.toWords(o.default())):this.#t(n++,0),{smooth:h=!1,predicted:c=!1}=i,d=pe(i);r.startsWith("_")||this.fields.push({...o,...l,smooth:h,predicted:c,refers:d,
shadow:-1})}if(this.controls||this.fields.some(r=>r.predicted)){this.exact=this.defaults.length;let r=Z.SIZE;for(let i of this.fields)i.predicted&&i.kind instanceof
B&&i.kind.scale&&(i.shadow=this.exact+r,r+=i.size);this.#e(Array(r).fill(0))}this.calls=Object.entries(e.calls).map(([r,i],o)=>({name:r,number:o,route:i.route,reliable:i.
reliable,toServer:i.route==="server"||i.route==="request",parameters:ut(`${t}.${r}`,i.arguments),required:[...Object.values(i.arguments),{default:""}].findIndex(
a=>"default"in a),result:i.result?Lt(`the result of ${t}.${r}`,i.result):null}))}name;lineage;parts=[];fields=[];defaults=[];exact=-1;controls;calls;#t(t,e){return this.
parts.push({first:t,size:e}),{first:t,size:e}}#e(t){return this.#t(this.defaults.push(...t)-t.length,t.length)}},It=class{constructor(t,e){this.game=t;let{actors:n,
messages:r,history:i}=e.services.replication;this.layouts=Object.entries(n).map(o=>new ye(...o)),this.messages=Object.entries(r).map(([o,a])=>ut(o,a.fields,a.linked)),
this.depth=i,this.classBits=32-Math.clz32(Math.max(this.layouts.length-1,0));for(let{controls:o}of this.layouts)o&&!this.inputs.some(({name:a})=>a===o.name)&&this.
inputs.push(o)}game;layouts;messages;inputs=[];depth;classBits;under(t){let e=this.layouts.filter(({lineage:n})=>n.includes(t));return e.length?e:dt(this.game,"\
actor class",t,this.layouts)}message(t){return this.messages.find(e=>e.name===t)??dt(this.game,"message",t,this.messages)}};function dt(s,t,e,n){let r=n.map(i=>i.
name).join(", ")||"none";throw new f(`${s} has no ${t} ${e}; it has ${r}`)}var ge=(s,t)=>`change ${s}.${t}`,Nt=class{constructor(t,e){this.population=t;this.handlers=e}population;handlers;mine=new Set;#t=new Map;#e=new Set;#n=[];#r=[];flush(){
for(let t of[this.#e,this.population.touched]){for(let e of t)e.alive&&this.publish(e);t.clear()}this.#i(this.#n)}flushHeld(){this.#i(this.#r)}#i(t){for(let[e,n,
r]of t.splice(0))for(let i of e.layout.lineage)this.handlers.emit(ge(i,n.name),e.actor,r)}publish(t){let{shown:e,confirmed:n,history:r,layout:i}=t,o=r.newest,a=this.#e.
delete(t);if(o===e&&!a)return;t.shown=o,t.isMine?this.mine.add(t):this.mine.delete(t);let l=!e||a||o.objects.some((c,d)=>c!==e.objects[d]);l&&this.#o(t);let h=this.#s(
t);for(let c of i.fields){let d=n[c.name],m=!e||An(c,e,o);if(!(m||c.shadow>=0||l&&!c.size&&c.refers))continue;let p=vn(c,o,i.exact,h);if(e&&!c.size&&R(d,p))continue;
n[c.name]=p;let v=t.held&&c.predicted;v?t.relinked||=a||c.refers:t.actor[c.name]=p,e&&(m||!c.size)&&(v?this.#r:this.#n).push([t,c,d])}}#s(t){return(e,n)=>{let r=n?
-e:e;return t.targets.add(r),this.#t.set(r,(this.#t.get(r)??new Set).add(t)),this.population.find(e,n)}}#o(t){for(let e of t.targets){let n=this.#t.get(e);n?.delete(
t)&&!n.size&&this.#t.delete(e)}t.targets.clear()}cameOrWent(t,e){for(let n of this.#t.get(e?-t:t)??[])this.#e.add(n)}forget(t){this.#o(t),this.mine.delete(t),this.
cameOrWent(t.id,!1)}};function An({first:s,size:t},e,n){if(!t)return e.objects[s]!==n.objects[s];for(let r=s;r<s+t;r++)if(e.words[r]!==n.words[r])return!0;return!1}
function vn(s,{words:t,objects:e},n,r){let{kind:i,first:o,size:a,shadow:l}=s;return a?l<0||!t[n+Z.PREDICTORS]?i.fromWords(t,o):i.join(t.slice(l,l+a).map(Et)):e[o]===
void 0?s.default():i.fromWire(e[o],r)}function tt({words:s}){let t=Number(s[0]),e=t%2**20;return{possessed:(e&1)===1,interval:(e>>1&2047)+1,teleports:e>>12,ownerId:(t-e)/2**20}}var Dt=class{constructor(t){
this.depth=t}depth;versions=[];get newest(){return this.versions[this.versions.length-1]}find(t){let e=this.versions.length-1;for(;e>=0&&this.versions[e].tick>t;)
e--;return e}madeAt(t){let e=this.versions[this.find(t)];return e?.tick===t?e:void 0}confirm(t,e){let n=this.madeAt(t);return n&&(n.heldUntil=Math.max(n.heldUntil,
e)),n!==void 0}store(t){let e=this.find(t.tick);e<0&&this.versions.length||(this.versions.splice(e+1,0,t),this.versions.length>this.depth&&this.versions.shift())}};
function we(s,t,e,n){let r=s.flag(),i=r&&!s.flag(),o=t-s.count()+1;if(i)return n?.confirm(o,t)??!0;let a=r?1/0:o-s.count(),l=r?n?.newest:n?.madeAt(a),h=r?null:e.
parts.map(()=>s.flag()),c=n!==void 0&&(r||l!==void 0),d={tick:o,heldUntil:t,words:[],objects:[]};return e.parts.forEach(({first:m,size:p},v)=>{let O=h?h[v]:s.flag(),
yt=(O?!r:!r||s.flag())?l:void 0;for(let it=m;it<m+p;it++)d.words[it]=O?s.word(yt?.words[it]??0):(yt?.words??e.defaults)[it];if(p)return;let Oe=O?s.bytes():null;
d.objects[m]=Oe&&c?xn(e,m,yt?.objects[m],Oe):yt?.objects[m]}),!n||n.confirm(o,t)?!0:(c&&n.store(d),c)}function xn(s,t,e,n){return s.fields.find(({first:i,size:o})=>!o&&
i===t)?.kind instanceof N?Tn(e??[],E(n)):E(n)}function Tn(s,t){return t.flatMap(([e,n=0])=>{if(Array.isArray(e))return e;if(!(e>=0&&n>=0&&e+n<=s.length))throw new u(
"sent a malformed edit");return s.slice(e,e+n)})}var Bt=class extends F{constructor(e,n){super();this.id=e;this.name=n}id;name;alive=!0;connected=!0;$is(e){return e==="Player"}},Ct=class{constructor(t,e,n,r,i){
this.id=t;this.layout=e;this.spawnedAt=n;this.around=i;this.history=new Dt(r),this.actor=new ke(this)}id;layout;spawnedAt;around;origin=null;actor;history;confirmed={};shown=null;targets=new Set;held=!1;relinked=!1;alive=!0;smoothed=null;get link(){
return tt(this.shown??this.history.newest)}get isMine(){return this.link.ownerId===this.around.playerId()}get isPawn(){return this.alive&&this.isMine&&this.link.
possessed}},C=Symbol("entity"),ke=class extends F{$type;id;constructor(t){super(),this.$type=t.layout.name,this.id=t.id,Object.defineProperty(this,C,{value:t});
for(let e of t.layout.calls.filter(({toServer:n})=>n))Object.defineProperty(this,e.name,{value:(...n)=>t.around.call(t,e,n)})}$is(t){return t==="Actor"||this[C].
layout.lineage.includes(t)}get alive(){return this[C].alive}get owner(){return this[C].around.find(this[C].link.ownerId,!0)}get role(){return this[C].isPawn?"au\
tonomous":"simulated"}get net(){let{around:t,history:e,confirmed:n}=this[C];return{parent:t.find(Number(e.newest.words[1]),!1),confirmed:n}}get smoothed(){let t=this[C],
e=t.layout.fields.filter(r=>r.smooth),n=r=>({enumerable:!0,get:()=>t.around.smoothed(t,r)??t.actor[r.name]});return t.smoothed??=Object.create(t.actor,Object.fromEntries(
e.map(r=>[r.name,n(r)]))),t.smoothed}};var g={SPAWN:0,DESPAWN:1,UPDATE:2,CALL:3,MESSAGE:4,REPLY:5,PLAYERS_CAME:6,PLAYERS_LEFT:7,JOINED:8,PLAYERS_STATUS:9,BEAT:10,AT:11},je={ANSWERED:0,REFUSED:1},ze=5,
Ft=class{constructor(t,e){this.catalog=t;this.session=e}catalog;session;sent=!1;#t=new Map;#e=0;#n=null;#r=1/0;#i=0;message(t,e,n){let r=this.catalog.message(t),
i=r.toWire(r.check(e,[0,this.session.limits.nesting]));this.#s(g.MESSAGE,[0,this.catalog.messages.indexOf(r),i],n)}call(t,e,n){let{parameters:r}=e;if(n.length>r.
fields.length)throw new w(`${r.name} takes ${r.fields.length} arguments, not ${n.length}`);let i=r.fields.find((h,c)=>c<e.required&&n[c]===void 0);if(i)throw new w(
`${r.name} needs the argument ${i.name}`);let o=Object.fromEntries(n.map((h,c)=>[r.fields[c].name,h])),a=e.route==="request"?++this.#e:0,l=r.toWire(r.check(o,[-1,
this.session.limits.nesting]));return this.#s(g.CALL,[0,t,e.number,l,a],e.reliable),a?new Promise((h,c)=>this.#t.set(a,{call:e,resolve:h,reject:c})):void 0}#s(t,e,n){
let{session:r}=this;if(r.reason)throw new f(`the client is not connected: ${r.reason.text}`);if(this.#n)throw new f(`this actor is gone, since ${this.#n}; get i\
t from the world again`);let i=r.limits.calls_per_s;if(this.#r=Math.min(this.#r+(r.now-this.#i)*i,i*ze),this.#i=r.now,this.#r<1)throw new T(`${i*ze} calls in a \
burst is over the limit calls_per_s=${i}`);!n&&!r.connected||(r.channel(n?"stream":"events").send(y(e,new k().byte(t))),this.#r--,this.sent=!0)}settle(t,e,n,r){
let i=this.#t.get(t);e===je.ANSWERED?i?.resolve(i.call.result?.fromWire(n,r)):i?.reject(new(e===je.REFUSED?I:st)(String(n))),this.#t.delete(t)}end(t){this.#n=t;
for(let{reject:e}of this.#t.values())e(new st(t));this.#t.clear()}};var Rn=256,Mn=60,Ke=3;function He(s,t,e){if(s[0]!==g.AT)return[e,s];if(s.length<=Ke)throw new u("sent a malformed tick");let n=(s[1]|s[2]<<8|s[3]<<16)-t<<8>>8;return[
t+n,s.subarray(1+Ke)]}var Ee=(s,t)=>`call ${s}.${t}`,Se=s=>`message ${s}`,$t=class{constructor(t,e,n){this.population=t;this.post=e;this.handlers=n;this.publisher=
new Nt(t,n)}population;post;handlers;publisher;player=null;beat={paused:!1,worldTick:0,networkTick:0};messageTick=0;#t=0;#e=[];#n=0;#r=[];receiveStream(t){this.#e.
push(t)}receiveEvent(t,e){let n=new P(t);this.#r.push({position:n.varint(),cameAt:e,data:n.take(n.left)})}apply(t){for(let n of this.#e.splice(0)){for(;this.#r[0]?.
position<=this.#n;)this.#i(this.#r.splice(0,1)[0].data,t);this.#n++;let[r,i]=He(n,t,this.#t);this.messageTick=this.#t=r,i.length&&this.#s(i)}this.publisher.flush();
let e=this.#r.length>Rn;this.#r=this.#r.filter(({position:n,cameAt:r,data:i})=>!this.#i(i,t,n>this.#n,t-r<Mn&&!e))}#i(t,e,n=!1,r=!1){let[i,o]=He(t,e,0);return this.
messageTick=i,o[0]!==g.UPDATE&&o[0]!==g.DESPAWN?this.#s(o,n&&r):(n&&o[0]===g.UPDATE&&this.population.readUpdate(o.subarray(1)),!0)}clear(){this.player=null,this.#a(
this.population.clear());for(let t of[...this.population.players.keys()])this.#u(t)}#s(t,e=!1){let[n,r]=[t[0],t.subarray(1)];if(n===g.SPAWN)return this.#o(r),!0;
if(n===g.UPDATE){if(this.population.readUpdate(r))return!0;throw new u("sent a large update against a state that the client does not hold")}return n!==g.PLAYERS_CAME&&
this.publisher.flush(),n===g.DESPAWN?(this.#a(this.population.readDespawns(r)),!0):this.#l(n,E(r),e)}#o(t){let e=this.population.readSpawns(t);for(let n of e)this.
publisher.cameOrWent(n.id,!1);for(let n of e)this.publisher.publish(n);for(let n of e)this.handlers.emit("spawned",n.actor)}#a(t){for(let e of t)this.publisher.
forget(e);for(let e of t)this.handlers.emit("despawned",e.actor)}#l(t,e,n){let{population:r,handlers:i}=this,o=!1,a=(l,h)=>{let c=r.find(l,h);return o||=!c,c};switch(t){case g.
MESSAGE:{let l=r.catalog.messages[e[0]],h=l.fromWire(e[1],a);if(n&&o)return!1;i.emit(Se(l.name),h);break}case g.CALL:{let l=r.entities.get(e[0]);if(!l)return!n;
let h=l.layout.calls[e[1]],c=Object.values(h.parameters.fromWire(e[2],a));if(n&&o)return!1;for(let d of l.layout.lineage)i.emit(Ee(d,h.name),l.actor,...c);break}case g.
REPLY:this.post.settle(e[0],e[1],e[2],a);break;case g.PLAYERS_CAME:for(let[l,h]of e)this.#h(l,h);break;case g.PLAYERS_STATUS:for(let[l,h,c]of e)Object.assign(r.
players.get(l)??{},{name:h,connected:c});break;case g.PLAYERS_LEFT:for(let l of e)this.#u(l);break;case g.BEAT:this.beat={paused:e[0],worldTick:e[1],networkTick:e[2]};
break;case g.JOINED:this.player=r.players.get(e[1])??null,this.player&&i.emit("joined",this.player);break;default:throw new u(`sent a message of the unknown kin\
d ${t}`)}return!0}#h(t,e){if(this.population.players.has(t))return;let n=new Bt(t,e);this.population.players.set(t,n),this.publisher.cameOrWent(t,!0),this.handlers.
emit("playerJoined",n)}#u(t){let e=this.population.players.get(t);e&&(e.alive=e.connected=!1,this.population.players.delete(t),this.publisher.cameOrWent(t,!0),this.
handlers.emit("playerLeft",e))}};var et=class{constructor(t,e,n){this.number=t;this.name=e;this.mailroom=n}number;name;mailroom;get flushed(){return!0}unexpected(t){throw new u(`sent a frame of\
 type ${t} on the channel ${this.name}`)}};function A(s,t,e,n=T){if(s>t[e])throw new n(`${s} bytes is over the limit ${e}=${t[e]}`)}var nt="bulk",jt="bulk.chunks",W={HELLO:0,OFFER:1,NO_SOCKET:2,PROGRESS:3,DONE:4,CANCEL:5},K={SNAPSHOT:1,BLOCK:2,UPLOAD:3};async function Ge(s){let t=new Blob([s]).
stream().pipeThrough(new CompressionStream("deflate"));return new Uint8Array(await new Response(t).arrayBuffer())}async function Ye(s,t){let e=new Blob([s]).stream().
pipeThrough(new DecompressionStream("deflate")).getReader(),n=0;for(let r=await e.read();!r.done;r=await e.read())t.set(r.value,n),n+=r.value.length;if(n<t.length)
throw new RangeError("too few bytes")}var _n=.25,On=30,Pn=4096,zt=class{constructor(t,e){this.session=t;this.chunkBytes=e}session;chunkBytes;#t=new Map;#e=new Set;#n=new Map;#r=Promise.resolve();#i=!1;add([
t,e,n]){let r=this.#t.get(t[1])??this.#s(t);if(!r||r.bitmap[e>>3]&1<<(e&7))return;let i=r.data.subarray(e*this.chunkBytes,(e+1)*this.chunkBytes);if(!(e>=0&&i.length))
throw new u("sent a chunk beyond the end of its payload");r.bitmap[e>>3]|=1<<(e&7),r.missing--,r.inflating++,r.progressAt=this.session.now,this.#r=this.#r.then(
async()=>{try{await Ye(n,i),r.inflating--}catch{this.#i=!0}})}#s(t){let[e,n,r,,i]=t;if(e!==K.SNAPSHOT&&e!==K.BLOCK)throw new u(`sent a payload of the kind ${e}`);
if(A(i,this.session.limits,"reliable_to_client_bytes",u),this.#e.has(n))return;if(e===K.SNAPSHOT){let c=this.#n.get(r)??n;if(n<c)return;this.#t.delete(c),this.#n.
set(r,n)}let[o,a]=[Math.ceil(i/this.chunkBytes),this.session.now],[l,h]=[new Uint8Array(i),new Uint8Array(Math.ceil(o/8))];return this.#t.set(n,{label:t,data:l,
bitmap:h,missing:o,inflating:0,progressAt:a,reportedAt:a}),this.#t.get(n)}update(){if(this.#i)throw new u("sent a chunk that does not inflate to its declared si\
ze");let t=this.session.now;for(let[e,n]of this.#t)n.missing?t-n.progressAt>=On?(this.#t.delete(e),this.#a(W.PROGRESS,e,new Uint8Array)):n.progressAt>n.reportedAt&&
t-n.reportedAt>=_n&&(n.reportedAt=t,this.#a(W.PROGRESS,e,n.bitmap)):n.inflating||this.#o(n)}forget(t){this.#t.delete(t),this.#e.add(t),this.#e.size>Pn&&this.#e.
delete(this.#e.values().next().value)}#o({label:[t,e,n],data:r}){this.forget(e),this.#a(W.DONE,e,e),this.session.handlers.emit(t===K.SNAPSHOT?"snapshot":"block",
{id:e,topic:n,data:r})}#a(...t){this.session.channel(nt).send(y(t))}};var Ve=32,qe=1024,Wn=128*1024,Un=5,Kt=class{constructor(t,e){this.session=t;this.chunkBytes=e}session;chunkBytes;#t=new Map;#e=0;#n=0;add(t,e){if(!(t instanceof
Uint8Array)||!t.length)throw new f("an upload is a Uint8Array, and not empty");if(typeof e!="string"||e.length>Ve)throw new f(`a topic is a string of at most ${Ve}\
 characters`);if(A(t.length,this.session.limits,"reliable_to_server_bytes"),this.#t.size>=qe)throw new T(`${qe} uploads are waiting, which is the limit`);let n=[
K.UPLOAD,++this.#e,e,0,t.length];return new Promise((r,i)=>{let o={chunks:[],cursor:0,resolve:r,reject:i};this.#t.set(n[1],o),this.#r(n,new Uint8Array(t)).then(
a=>Object.assign(o,{chunks:a}),a=>this.#t.delete(n[1])&&i(a))})}async#r(t,e){let n=[];for(let r=0;r<e.length;r+=this.chunkBytes){let i=y([t,n.length,await Ge(e.
subarray(r,r+this.chunkBytes))]);A(i.length,this.session.limits,"reliable_to_server_bytes"),n.push(i)}return n}update(){let[t]=this.#t.values(),e=this.session.channel(
jt);if(!(!t||!e.flushed)){t.cursor===t.chunks.length&&this.session.now-this.#n>=Un&&(t.cursor=0);for(let n=0;n<Wn&&t.cursor<t.chunks.length;t.cursor++)e.send(t.
chunks[t.cursor]),n+=t.chunks[t.cursor].length,this.#n=this.session.now}}onDone(t,e){e===null?this.#t.get(t)?.reject(new I("the server refused the upload")):this.#t.
get(t)?.resolve(e),this.#t.delete(t)}failAll(t){for(let e of this.#t.values())e.reject(new x(t));this.#t.clear()}};var Ht=class{outbox;#t;constructor(t,e){this.#t=new zt(t,e),this.outbox=new Kt(t,e),t.routes.set(jt,n=>{n.length&&this.#t.add(E(n))}),t.routes.set(nt,n=>{let[r,
i,o]=E(n);r===W.DONE&&this.outbox.onDone(i,o),r===W.CANCEL&&this.#t.forget(i),r===W.OFFER&&(t.channel(nt).send(y([W.HELLO,!1])),t.channel(nt).send(y([W.NO_SOCKET])))})}update(){
this.#t.update(),this.outbox.update()}};var Ln=.9995;function Ae(s,t,e){let{turn:n}=s.type,r=s.isRotation&&X(t,e)<0?-1:1,i=e.map((o,a)=>r*o-t[a]);return n?i.map(o=>o-Math.round(o/n)*n):i}function ve(s,t,e,n){
let r=t.map((i,o)=>i+e[o]*n);return s.isRotation?J(r):s.type.turn?r:r.map(i=>M(i,s.low,s.high))}function xe(s,t,e,n){let r=s.isRotation?X(t,e):1;if(Math.abs(r)>
Ln)return ve(s,t,Ae(s,t,e),n);let i=Math.acos(Math.abs(r)),[o,a]=[Math.sin((1-n)*i),Math.sin(n*i)*(r<0?-1:1)];return J(t.map((l,h)=>l*o+e[h]*a))}function Xe(s,t,e,n){
let r=t.kind,{versions:i,newest:o}=s,{interval:a}=tt(o),l=m=>r.components(m.words,t.first);function h(m,p,v){let O=m.heldUntil>m.tick?Math.max(m.heldUntil,p.tick-
a):m.tick;return O>=p.tick||tt(m).teleports!==tt(p).teleports?l(v<p.tick?m:p):xe(r,l(m),l(p),Math.max(v-O,0)/(p.tick-O))}let c=e-a+1,d=s.find(c);return d<0?l(i[0]):
d<i.length-1?h(i[d],i[d+1],c):d===0||o.heldUntil>o.tick?l(o):h(i[d-1],o,Math.min(c,o.tick+n))}var In=64,Nn=32,Gt=class{constructor(t,e,n){this.inputs=t;this.depth=e;this.directory=n}inputs;depth;directory;activeTick=0;confirmedTick=0;#t=null;#e={};#n=null;#r=[];#i=0;get held(){
return this.#t&&Object.freeze({...this.#t.controls})}set(t,e,n,r=q){let i=({fields:l})=>Object.keys(t??{}).every(h=>l.some(c=>c.name===h)),o=e&&i(e)?e:this.inputs.
find(i)??e??this.inputs[0];if(t&&!o)throw new f("this game takes no controls, since no actor has a simulate method");let a=t&&o.check(t,[0,r]);(!a||o.name!==this.#t?.
kind.name)&&(this.#e={}),this.#t=a&&{kind:o,controls:a},this.#n=n;for(let l of a?o.fields.filter(({press:h})=>h):[])!a||R(a[l.name],l.default())||(this.#e[l.name]=
a[l.name],a[l.name]=l.default())}sample(t,e,n){let[r,i]=[this.#e,this.#n??n];if(this.#e={},this.#n=null,!e)return;let o=this.#t?.kind.name===e.name?this.#t.controls:
null,a=e.toWire(o?{...o,...r}:e.zero()),l=e.fromWire(a,this.directory),h=Math.max(Math.round((t-i)*In),0);this.#r.unshift({tick:t,kind:e,controls:l,wire:a,lag:h,
pressed:!!o&&Object.keys(r).length>0}),this.#r.splice(this.depth),R(a,e.toWire(e.zero()))||(this.activeTick=t)}at(t,e){let n=this.#r.find(r=>r.tick===t);return n?.
kind.name===e.name?n.controls:e.fromWire(e.toWire(e.zero()),V)}encode(t,e,n){let r=this.#r[0];if(!r||r.tick===this.#i)return null;let i=this.#i-t;if(this.#i=r.tick,
n&&this.confirmedTick>this.activeTick)return null;let o=[],a;for(let{tick:l,kind:h,wire:c,lag:d,pressed:m}of this.#r){let p=l>i;if(h.name!==r.kind.name||o.length===
3*Nn||!p&&l<=Math.max(this.confirmedTick,r.tick-e))break;!p&&!m||(o.push(r.tick-l,d,R(c,a)?null:c),a=c)}return y([0,this.inputs.findIndex(({name:l})=>l===r.kind.
name),r.tick,o])}};var qt=.15,Dn=.04,Bn=.5,Cn=40,Je=8,Fn=.75,$n=.25,Qe=2,jn=.05,zn=1.5,Ze=.3,mt=class{constructor(t,e){this.tickS=t;this.leapS=e}tickS;leapS;offset=0;tick=0;#t=null;advance(t,e){
let n=(e-this.offset)*this.tickS;if(this.#t===null||n>this.leapS)this.offset=e;else{let r=(t-this.#t)*(Math.abs(n)>qt?Bn:Dn);this.offset+=M(e-this.offset,-r,r)}
this.#t=t,this.tick=Math.max(this.tick,t+this.offset)}},Yt=class{constructor(t){this.tickS=t}tickS;#t=[];#e=null;report(t){z(this.#t,t,Cn);let e=this.#t.slice(-Je);
Math.max(...e)<(this.#e??0)-qt/this.tickS&&(this.#t=e),this.#e=j(this.#t).at(this.#t.length>Je?-2:-1)??t}target(t,e){let n=t/2/this.tickS,r=this.#e??n+2*e/this.
tickS+1;return M(r,n,n+Math.max($n/this.tickS,2))+Fn}},Vt=class{constructor(t){this.tickS=t}tickS;#t=[];#e=0;#n=-1/0;arrived(t,e){this.#n=t,z(this.#t,t-e,Math.max(
Qe/this.tickS,16));let n=j(this.#t),r=n[n.length>>1],i=n[n.length-1-Math.floor(n.length*jn)];this.#e=Math.min(i,r+Ze/this.tickS)+zn}target(t,e,n){return(t-this.#n)*
this.tickS<=Qe?this.#e:(e/2+Math.min(2*n,Ze))/this.tickS+2}};var Kn=1e-9,Hn=.1,Xt=class{constructor(t,e,n){this.entity=t;this.depth=e;this.step=n;this.#t=t.layout.fields.filter(r=>r.predicted),t.held=!0,this.#s(t.confirmed)}entity;depth;step;#t;#e=new Map;#n=new Map;#r=0;#i(t){
return Object.fromEntries(this.#t.map(({name:e,kind:n})=>[e,n.check(t[e])]))}#s(t){Object.assign(this.entity.actor,this.#i(t))}release(){this.entity.held=!1,this.#s(
this.entity.confirmed)}restart(t){this.#e.clear(),this.#e.set(t,this.#i(this.entity.actor))}advance(t,e,n){let r=this.#e.get(t-1)??this.#i(this.entity.confirmed),
i=r;try{this.step(t,e),i=this.#i(this.entity.actor)}catch(o){e||n(o)}return this.#s(i),this.#e.set(t,i).delete(t-this.depth-1),!R(i,r)}agrees(t){let e=this.#e.get(
t);return e?this.#t.every(({name:n,kind:r})=>{let[i,o]=[e[n],this.entity.confirmed[n]];if(!(r instanceof B))return R(r.toWire(i),r.toWire(o));let a=r.split(o);return r.
split(i).every((l,h)=>Math.abs(l-a[h])<=Kn*(1+Math.abs(l)))}):null}replay(t,e,n,r,i){let o=this.#t.filter(h=>h.smooth&&!r),a=o.map(h=>this.drawn(h,e,n)),l=this.#e.
get(t-1);this.#s(this.entity.confirmed),this.restart(t),l&&!r&&this.#e.set(t-1,l);for(let h=t+1;h<=e;h++)this.advance(h,!0,i);this.#n.clear(),this.#r=1,o.forEach(
(h,c)=>{this.#n.set(h,Ae(h.kind,this.drawn(h,e,n),a[c]))})}fade(t){this.#r*=Math.exp(-t/Hn),this.#r<.001&&this.#n.clear()}drawn(t,e,n){let r=t.kind,i=this.#e.get(
e)??this.entity.actor,o=this.#e.get(e-1)??i,a=xe(r,r.split(o[t.name]),r.split(i[t.name]),n),l=this.#n.get(t);return l?ve(r,a,l,this.#r):a}};var tn=.4,Gn=.5,Yn=2,Vn=2,qn=.1,Xn=1,Jn=1,Qn={fixed:3,independent:8},Jt=class{constructor(t,e,n,r){this.session=e;this.replica=n;this.choices=r;let{population:i}=n;
this.tickS=1/t.tick_rate,this.#t=t.services.prediction.ticking,this.#e=Math.ceil(Vn/this.tickS),this.#n=new Gt(i.catalog.inputs,this.#e+1,i.find.bind(i)),this.ahead=
new mt(this.tickS,qt),this.behind=new mt(this.tickS,Gn),this.#r=new Yt(this.tickS),this.#i=new Vt(this.tickS),this.#c=e.now}session;replica;choices;tickS;ahead;behind;tick=0;corrections=0;stepping=!1;#t;#e;#n;#r;#i;#s=new Map;#o=null;#a=null;#l=0;#h=0;#u=-1;#c;get#d(){
return(this.session.clock?.timeS(this.session.now)??0)/this.tickS}get#m(){return this.choices.interpolating?this.behind.tick:this.#u}get#f(){return[...this.replica.
publisher.mine].find(t=>t.isPawn&&t.layout.controls)}get controls(){return this.#n.held}setControls(t){this.#n.set(t,this.#f?.layout.controls??null,this.#m,this.
session.limits.nesting)}onState(t){t<=this.#u||(this.#u=t,this.session.now-this.#c<tn&&this.#i.arrived(this.#d,t))}onTiming(t){let[e,n]=E(t),r=this.#s.get(e);r!==
void 0&&this.#r.report(n-e+r)}simulate(){this.#y();let t=Math.floor(this.ahead.tick);(!this.tick||(t-1-this.tick)*this.tickS>tn)&&(this.tick=Math.max(t-1,this.tick),
this.#o?.restart(this.tick));let e=this.replica.beat.paused?void 0:this.#f;for(this.#b(e),this.#o?.fade(this.session.now-this.#c),this.#c=this.session.now,this.
stepping=!0,e&&(e.shown!==this.#a||e.relinked)&&this.#g(e);this.tick<t;)this.#n.sample(++this.tick,e?.layout.controls??null,this.#m),this.#s.set(this.tick,this.
ahead.offset),this.#o?.advance(this.tick,!1,this.session.handlers.report)&&(this.#n.activeTick=this.tick);this.stepping=!1;for(let n of[...this.#s.keys()].slice(
0,-this.#e))this.#s.delete(n)}#y(){let t=this.session.connected?this.session.dialer.connection?.recovery:null,e=t&&this.#t==="fixed"?this.#r.target(t.leastRttS,
t.jitterS):this.ahead.offset;this.ahead.advance(this.#d,Math.min(e,Yn/this.tickS));let n=t?this.#i.target(this.#d,t.leastRttS,t.jitterS):-this.behind.offset;this.
behind.advance(this.#d,-n)}#b(t){let e=t?.layout.lineage.map(o=>this.choices.steps.get(o)).find(Boolean),n=t?.shown?.words[t.layout.exact+Z.PREDICTORS],r=this.choices.
predicting&&e&&t&&(n===be.OWNER||n===be.EVERYONE);if(this.#o&&!(r&&this.#o.entity===t)&&(this.#o.release(),this.#o=null),this.#o||!r)return;let i=t.layout.controls;
this.#o=new Xt(t,this.#e,(o,a)=>e(t.actor,this.#n.at(o,i),this.tickS,a)),this.#a=null}#g(t){let{words:e,heldUntil:n}=t.shown,r=Number(e[t.layout.exact+Z.INPUT]),
i=t.link.teleports!==this.#l,o=this.#a===null;this.#a=t.shown,this.#l=t.link.teleports,this.#n.confirmedTick=Math.max(this.#n.confirmedTick,r);let a=this.#t==="\
independent"&&r>=n-Jn/this.tickS,l=Math.max(this.tick-this.#e,this.replica.beat.networkTick),h=Math.min(Math.max(a?r:n,l),this.tick),c=this.#o?.agrees(h);c===!1&&
this.corrections++;let{relinked:d}=t;t.relinked=!1,(!c||d)&&this.#o?.replay(h,this.tick,this.#p,i||o,this.session.handlers.report)}get#p(){return this.ahead.tick-
this.tick}send(){let{post:t}=this.replica;if(!this.session.connected)return;let e=this.session.channel("prediction.inputs"),n=Math.ceil(Xn/this.tickS),r=this.#n.
encode(Qn[this.#t],n,this.#t==="fixed");r&&e.send(r),t.sent&&e.send(y([new Y(this.#m)])),t.sent=!1,this.corrections>this.#h&&e.send(y([null,this.corrections])),
this.#h=this.corrections}smoothed(t,e){let n=e.kind;if(t.alive){if(e.predicted&&this.#o?.entity===t)return n.join(this.#o.drawn(e,this.tick,this.#p));if(this.choices.
interpolating)return n.join(Xe(t.history,e,this.behind.tick,qn/this.tickS))}}};var Zn=[0,3,5,7,10,16,32],tr=7,rt=class{constructor(t,e=0){this.data=t;this.#t=8*e}data;#t;get atEnd(){let t=8*this.data.length-this.#t;return t<=0||t<8&&this.data[this.
data.length-1]>>8-t===0}#e(t){if(this.#t+t>8*this.data.length)throw new u("sent a record that is cut short")}bits(t){this.#e(t);let e=0;for(let n=0,r=1;n<t;){let i=this.#t%
8,o=Math.min(8-i,t-n);e+=(this.data[(this.#t-i)/8]>>i&(1<<o)-1)*r,r*=1<<o,n+=o,this.#t+=o}return e}flag(){return this.bits(1)===1}count(){let t=0;for(;!this.flag();)
if(++t>48)throw new u("sent a count that is too large");return 2**t+this.bits(t)}word(t){let e=this.bits(3);if(e===0)return t;if(e===tr)return U(BigInt.asIntN(64,
BigInt(this.bits(32))|BigInt(this.bits(32))<<32n));let n=this.bits(Zn[e]),r=(Math.floor(n/2)+1)*(n%2?-1:1);return typeof t=="number"&&Number.isSafeInteger(t+r)?
t+r:U(BigInt(t)+BigInt(r))}bytes(){let t=this.count()-1;return this.#e(8*t),Uint8Array.from({length:t},()=>this.bits(8))}};var en=40,er=3,Qt=class{constructor(t,e){this.catalog=t;this.around=e}catalog;around;entities=new Map;players=new Map;touched=new Set;tick=-1;#t=[];find(t,e){return(e?
this.players.get(t):this.entities.get(t)?.actor)??null}#e(t){let e=this.catalog.layouts[t.bits(this.catalog.classBits)];if(!e)throw new u("sent an actor of a cl\
ass that does not exist");return e}readUpdate(t){let e=new rt(t);this.tick=e.bits(en);let n=this.catalog.layouts[0],r=!0;for(let i=-1;!e.atEnd;){i+=e.count(),this.
catalog.classBits&&e.flag()&&(n=this.#e(e));let o=this.#t[i],a=o?.layout===n&&o.spawnedAt<=this.tick?o:void 0;we(e,this.tick,n,a?.history)||(r=!1),a&&this.touched.
add(a)}return r}readSpawns(t){let e=new rt(t.subarray(0,-er)),n=e.bits(en),r=[];for(let i=0;!e.atEnd;){let o=e.count()-1;if(i=Number(e.word(i)),o>this.#t.length||
this.#t[o]||this.entities.has(i))throw new u(`spawned the actor ${i}, whose id or slot is not free`);let a=new Ct(i,this.#e(e),n,this.catalog.depth,this.around);
if(e.flag()&&(a.origin={spawnerId:e.count(),tick:n+1-e.count(),site:e.count()-1}),we(e,n,a.layout,a.history),!a.history.newest)throw new u("spawned an actor wit\
hout its whole state");this.#t[o]=a,this.entities.set(i,a),r.push(a)}return r}clear(){let t=[...this.entities.values()];for(let e of t)e.alive=!1;return this.entities.
clear(),this.#t.length=0,t}readDespawns(t){let e=new rt(t),n=[];for(let r=-1;!e.atEnd;){r+=e.count();let i=this.#t[r];if(!i)throw new u(`despawned slot ${r}, wh\
ich is empty`);this.#t[r]=void 0,this.entities.delete(i.id),i.alive=!1,n.push(i)}return n}};var Zt=class{catalog;population;post;replica;prediction;bulk;constructor(t,e,n,r){this.catalog=new It(t,e),this.post=new Ft(this.catalog,n),this.population=new Qt(
this.catalog,{playerId:()=>n.playerId,find:(i,o)=>this.population.find(i,o),call:({id:i},o,a)=>this.prediction.stepping?void 0:this.post.call(i,o,a),smoothed:(i,o)=>this.
prediction.smoothed(i,o)}),this.replica=new $t(this.population,this.post,n.handlers),this.prediction=new Jt(e,n,this.replica,r),this.bulk=e.services.bulk&&new Ht(
n,e.services.bulk.chunk_bytes),n.routes.set("stream",i=>this.replica.receiveStream(i)),n.routes.set("events",i=>this.replica.receiveEvent(i,this.prediction.tick)),
n.routes.set("prediction.timing",i=>this.prediction.onTiming(i)),n.channel("state").accept=i=>{let o=this.population.readUpdate(i);return this.prediction.onState(
this.population.tick),o}}end(t){this.post.end(t),this.bulk?.outbox.failAll(t)}update(){this.replica.apply(this.prediction.tick),this.prediction.simulate(),this.
replica.publisher.flushHeld(),this.prediction.send(),this.bulk?.update()}};var ft={INIT:1,ACCEPT:3,DATA:4},b={PADDING:0,PING:1,ACK:2,CLOSE:3,SEGMENT:6,MESSAGE:7,FRAGMENT:8},te={RELIABLE:0,UNRELIABLE:1,NEWEST:2,TRACKED:3},Te=["closed","\
timeout","kicked","refused","full","version","schema","key","protocol","limit","too_slow","replaced","seat_lost","shutdown","error","desync"],nn=1024,rn=11,Re=48,
L=20,ee=1e4,sn={datagram_bytes:1200,unreliable_bytes:64*1024,reliable_to_client_bytes:512*2**20,reliable_to_server_bytes:16*2**20,unacknowledged_bytes:8*2**20,before_login_bytes:4096,
nesting:32,calls_per_s:2e3,timeout_s:10,resume_s:30};var nr=127,rr=5,ne=class{due=!1;#t=[];#e=0;accept(t,e,n){let r=this.#t.findIndex(i=>i.first<t);r<0&&(r=this.#t.length),r===0&&(this.#e=n),this.#t[r]?.last===t-1?
Object.assign(this.#t[r],{last:t,reports:0}):this.#t.splice(r,0,{first:t,last:t,reports:0}),this.#t.splice(nr),this.due||=e}write(t,e,n){if(this.due=!1,!this.#t.
length)return;let r=this.#t[0].last,i=M(Math.floor((n-this.#e)*ee),0,2097151),o=t.byte(b.ACK).varint(r).varint(i).byte(0).length-1,a=r+1;for(let l of this.#t){let h=t.
length;if(t.varint(a-l.last-1).varint(l.last-l.first).length>e){t.length=h;break}a=l.first,l.reports++,t.finish()[o]++}this.#t=this.#t.filter((l,h)=>h===0||l.reports<
rr)}};var ir=.06,sr=.5,or=64,on=.995,ar=1.5,lr=1024,re=class{constructor(t){this.linkIsReliable=t}linkIsReliable;nextSequence=0;flightBytes=0;rttS=.2;jitterS=0;#t=.1;#e=-1;#n=[];#r=new Map;#i=new Map;#s=-1;#o=0;#a=0;#l=0;#h=0;get loss(){
return this.#h?this.#l/this.#h:0}get leastRttS(){return Math.min(this.rttS,...this.#n)}sent(t,e){this.#r.size||(this.#o=e.at),this.#r.set(t,e),this.flightBytes+=
e.sizeBytes}readAck(t,e){let n=t.varint(),r=t.varint()/ee;if(n>=this.nextSequence)throw new u("acknowledged a packet that was never sent");let i=this.#r.get(n),
o=n+1;for(let a=t.byte();a>0;a--){let l=o-1-t.varint();o=l-t.varint();for(let h of this.#r.keys()){if(h>l)break;h>=o&&this.#c(h,!0)}for(let h of this.#i.keys()){
if(h>l)break;h>=o&&this.#i.delete(h)&&this.#d(!0)}}n<=this.#s||(this.#s=n,this.#o=e,this.#a=0,i&&this.#u(Math.max(e-i.at-r,0)))}#u(t){this.#e<0?(this.rttS=t,this.#t=
t/2):(this.#t+=(Math.abs(t-this.rttS)-this.#t)/4,this.rttS+=(t-this.rttS)/8,this.jitterS+=(Math.min(Math.abs(t-this.#e),.1)-this.jitterS)/16),this.#e=t,z(this.#n,
t,or)}#c(t,e){let n=this.#r.get(t);this.#r.delete(t),this.flightBytes-=n.sizeBytes,e?this.#d(!0):this.#i.set(t,n.at);for(let r of n.receipts)r(e)}#d(t){this.#h=
this.#h*on+1,this.#l=this.#l*on+(t?0:1)}detectLosses(t){let e=Math.max(this.rttS,this.#e)*1.125+2*this.jitterS+.002;for(let[n,r]of this.#r){if(n>this.#s||t-r.at<=
e)break;this.#c(n,!1)}for(let[n,r]of this.#i){let i=n<this.#s;if(this.#i.size<=lr&&!(i&&t-r>e+ar))break;this.#i.delete(n),i&&this.#d(!1)}}probeDue(t){let e=this.
rttS+4*this.#t+ir,n=Math.max(e,Math.min(e*2**this.#a,sr));return!this.#r.size||t-this.#o<n?!1:(this.#o=t,this.#a++,this.linkIsReliable||this.giveUp(2),!0)}giveUp(t=this.#r.
size){for(let e of[...this.#r.keys()].slice(0,t))this.#c(e,!1)}};var hr=1.25,ie=4096,cr=48*1024,ur=256,se=class{constructor(t,e,n,r){this.mailroom=e;this.#t=Uint8Array.of(ft.DATA,...t),this.recovery=new re(n),this.#i=this.#s=
r}mailroom;channels=[];urgent=[];recovery;reason=null;#t;#e=new ne;#n=new Float64Array(ie).fill(-1);#r=-1;#i;#s;handle(t,e){if(this.reason||!wt(t,this.#t))return;
let n=new P(t,this.#t.length),r=n.varint();if(r<=this.#r-ie||this.#n[r%ie]===r)return;this.#n[r%ie]=r,this.#r=Math.max(this.#r,r),this.#i=e;let i=!1;for(;n.left;){
let o=n.byte();if(o===b.PADDING)break;if(i||=o!==b.ACK,o===b.ACK)this.recovery.readAck(n,e);else if(o===b.CLOSE){this.reason={cause:Te[n.byte()]??"closed",text:ot.
decode(n.sized())};return}else if(o>=b.SEGMENT&&o<=b.FRAGMENT){if(!this.channels[n.byte()]?.read(o,n))return}else if(o!==b.PING)throw new u(`sent the unknown fr\
ame type ${o}`)}this.#e.accept(r,i,e)}poll(t){let e=this.mailroom.limits.timeout_s;if(t-this.#i>e&&(this.reason??={text:`nothing heard for ${e} s`,cause:"timeou\
t"}),this.reason)return[];this.recovery.detectLosses(t);let n=this.recovery.probeDue(t)||t-this.#s>=Math.min(hr,e/4),r=[];for(;;){let i=this.#o(),o=i.length,a=o+
this.mailroom.payloadBytes+L,l=[];for(let c of this.urgent)c.write(i,a,l);if(this.recovery.flightBytes<cr)for(let c of this.channels)c.write(i,a,l);n&&i.length===
o&&i.byte(b.PING);let h=i.length>o;if(!h&&!this.#e.due)return r;r.length||this.#e.write(i,a+Re,t),h&&(this.recovery.sent(this.recovery.nextSequence,{at:t,sizeBytes:i.
length,receipts:l}),this.#s=t),r.push(this.#a(i)),n=!1}}goodbye({text:t,cause:e}){let n=this.#o().byte(b.CLOSE).byte(Te.indexOf(e));return this.#a(n.sized(H.encode(
t).subarray(0,ur)))}#o(){return new k().bytes(this.#t).varint(this.recovery.nextSequence)}#a(t){return this.recovery.nextSequence++,t.finish()}};function an(s){
return s-rn-Re-L}var ln=4*2**20,dr=64,mr=8,pt=class extends et{#t=new k;#e=0;#n=0;#r=0;#i=new Map;#s=[];#o=0;#a=new Map;#l=new k;get#h(){return this.#e+this.#t.length}get flushed(){
return this.#r===this.#h}send(t){let e=this.mailroom.limits;A(t.length,e,"reliable_to_server_bytes"),A(this.#h-this.#r,e,"unacknowledged_bytes"),this.#t.varint(
2*t.length).bytes(t)}write(t,e,n){for(;;){let r=this.#u(e-t.length-L);if(!r)return;t.byte(b.SEGMENT).byte(this.number).varint(r.offset).sized(r.data),n.push(i=>i?
this.#c(r):this.#s.push(r))}}#u(t){if(this.#s.length)return this.#s[0].data.length<=t?this.#s.shift():void 0;let e=this.#n,n=Math.min(this.#h,this.#r+ln)-e;if(n<=
0||t<Math.min(n,dr))return;this.#n+=Math.min(n,t);let r=this.#t.finish(),i=this.#n-this.#e,o=r.slice(e-this.#e,i);return 2*i>=r.length&&(this.#t=new k().bytes(r.
subarray(i)),this.#e=this.#n),{offset:e,data:o}}#c({offset:t,data:e}){this.#i.set(t,e.length);for(let n=this.#i.get(this.#r);n;n=this.#i.get(this.#r))this.#i.delete(
this.#r),this.#r+=n}read(t,e){t!==b.SEGMENT&&this.unexpected(t);let n=e.varint(),r=e.sized();if(n>this.#o+ln)throw new u("sent reliable data beyond the window");
n>=this.#o&&r.length&&this.#a.set(n,r);for(let i=this.#a.get(this.#o);i;i=this.#a.get(this.#o))this.#a.delete(this.#o),this.#o+=i.length,this.#l.bytes(i);return this.#d(),
!0}#d(){let t=new P(this.#l.finish()),e=0;for(;fr(t);){let n=t.varint();if(n%2)throw new u("sent a message by a side channel that this client never opened");if(A(
n/2,this.mailroom.limits,"reliable_to_client_bytes",u),n/2>t.left)break;this.mailroom.inbox.push([this.name,t.take(n/2)]),e=t.position}e&&(this.#l=new k().bytes(
t.data.subarray(e)))}};function fr({data:s,position:t,left:e}){return e>=mr||s.subarray(t).some(n=>n<128)}var pr=256*1024,yr=128,br=8,oe=class extends et{newestOnly=!1;accept=null;#t=[];#e=0;#n=0;#r=-1;#i=new Map;send(t){for(A(t.length,this.mailroom.limits,"unreliab\
le_bytes");this.#e>pr;)this.#s();this.#t.push({number:this.#n++,data:t,written:0}),this.#e+=t.length+L}#s(){this.#e-=(this.#t.shift()?.data.length??0)+L}write(t,e){
for(;this.#t.length;){let n=this.#t[0],{number:r,data:i,written:o}=n,a=e-t.length-L,l=i.length<=this.mailroom.payloadBytes,h=l?i.length:Math.min(i.length-o,Math.
max(a,yr));if(h>a)return;t.byte(l?b.MESSAGE:b.FRAGMENT).byte(this.number),(this.newestOnly||!l)&&t.varint(r),l||t.varint(i.length).varint(o),t.sized(i.subarray(
o,o+h)),n.written+=h,n.written===i.length&&this.#s()}}read(t,e){if(t===b.MESSAGE)return this.#o(this.newestOnly?e.varint():0,e.sized());t!==b.FRAGMENT&&this.unexpected(
t);let[n,r,i,o]=[e.varint(),e.varint(),e.varint(),e.sized()];if(A(r,this.mailroom.limits,"unreliable_bytes",u),i+o.length>r)throw new u("sent a fragment that do\
es not fit its message");let a=this.#i.get(n)??new Map;if(this.#i.set(n,a.set(i,o)),[...a.values()].reduce((h,c)=>h+c.length,0)<r){for(let h of[...this.#i.keys()].
slice(0,-br))this.#i.delete(h);return!0}this.#i.delete(n);let l=new k;for(let h of j(a.keys()))l.bytes(a.get(h));return this.#o(n,l.finish())}#o(t,e){return this.
accept?this.accept(e):((!this.newestOnly||t>this.#r)&&this.mailroom.inbox.push([this.name,e]),this.#r=Math.max(this.#r,t),!0)}};var gr=16,wr=6,kr=.05,Er=1,Sr=.02,Me=.25,ae=class{#t=[];#e;#n;#r=-1/0;#i;constructor(t,e){this.#e=this.#n=t-e,this.#i=e}ask(t){if(t-this.#r<(this.#t.length<wr?kr:
Er))return null;this.#r=t;let e=new k;return e.view(8).setFloat64(0,t,!0),e.finish()}answer(t,e){if(t.length!==16)throw new u("sent a malformed clock sample");let[
n,r]=[0,8].map(a=>G(t).getFloat64(a,!0)),i={rttS:e-n,offsetS:r-(n+e)/2};Math.abs(i.offsetS-this.#e)>i.rttS/2+Me&&(this.#t=[]),z(this.#t,i,gr);let o=[...this.#t].
sort((a,l)=>a.rttS-l.rttS).slice(0,Math.max(this.#t.length/3,1));this.#e=j(o.map(({offsetS:a})=>a))[o.length>>1],this.#t.length===1&&(this.#n=Math.max(this.#n,this.#e))}timeS(t){
let e=this.#e-this.#n,n=(t-this.#i)*(e<-Me?.9:Sr);return this.#n+=e>Me?e:M(e,-n,n),this.#i=t,t+this.#n}};var Ar=109,vr=25,xr=8,Tr=4;function hn(s){let t=new Uint8Array(Ar);return t.set([ft.INIT,...H.encode("tickwire")]),t.set(s,vr),t}function cn(s,t){let e=Uint8Array.
of(ft.ACCEPT,...t.subarray(0,xr));return s.length===e.length+Tr&&wt(s,e)?s.subarray(e.length):null}var Rr=.5,Mr=.2,_r=4,Or=8192,_e=class{nonce=crypto.getRandomValues(new Uint8Array(32));link=null;waiting=[];fault=null;refused=!1;abandoned=!1;openedAt=1/0;initAt=-1/0},
le=class{constructor(t,e,n){this.dial=t;this.mailroom=e;this.wake=n}dial;mailroom;wake;connection=null;fault="";refused=!1;bytesSent=0;bytesReceived=0;#t=null;#e=-1/0;get transport(){
return this.#t?.link?.transport??""}#n(){let t=new _e;return this.dial({opened(e){t.abandoned?e.close():t.link=e},received:e=>{t.waiting.length<Or&&t.waiting.push(
e),this.wake()},lost:(e,n=!1)=>{Object.assign(t,{fault:e,refused:n}),this.wake()}}),t}receive(t,e){!this.#t&&t>=this.#e&&(this.#t=this.#n());let n=this.#t;if(n){
n.link&&(n.openedAt=Math.min(n.openedAt,t));for(let r of n.waiting.splice(0)){this.bytesReceived+=r.length;let i=this.connection?null:cn(r,n.nonce);if(i?this.connection=
new se(i,this.mailroom,n.link?.reliable??!1,t):this.connection?.handle(r,t),this.connection&&e(this.connection),n.abandoned)return}!this.connection&&t-n.openedAt>
_r&&(n.fault??="the link opened, but was silent"),n.fault!==null&&(this.fault=n.fault,this.refused=n.refused,this.connection?this.connection.reason??={text:"the\
 link was lost",cause:"timeout"}:this.startOver(t+Rr))}}poll(t){let e=this.#t;this.connection?this.send(this.connection.poll(t)):e?.link&&t-e.initAt>=Mr&&(e.initAt=
t,this.send([hn(e.nonce)]))}send(t){for(let e of t)this.bytesSent+=e.length,this.#t?.link?.send(e)}startOver(t){this.#t&&(this.#t.abandoned=!0),this.#t?.link?.close(),
this.connection?.recovery.giveUp(),this.#t=this.connection=null,this.#e=t}};var Pr=2,un=64,Wr=2,Ur=3,Lr=0,_={HELLO:0,CHALLENGE:1,RESUME:2,RESUMED:3,LOG_IN:4,WELCOME:5,MAP:7,NET_SPEED:8,LOADED:9,RESTARTED:10},he=class{constructor(t,e,n,r,i){
this.options=t;this.handlers=n;this.onSchema=i;let{name:o="",token:a="",options:l={},netSpeedBytesS:h=1}=t;if(typeof o!="string"||[...o].length>un)throw new f(`\
name must be a string of at most ${un} characters`);if(typeof a!="string")throw new f("token must be a string");if(!Number.isInteger(h)||h<1)throw new f("netSpe\
edBytesS must be above 0");if(l?.constructor!==Object)throw new f("options must be a plain object");y(l),this.dialer=new le(e,this,r),this.routes.set("clock",c=>this.
clock?.answer(c,this.now)),this.routes.set("session",c=>this.#u(E(c)))}options;handlers;onSchema;limits=sn;inbox=[];dialer;routes=new Map;now=-1/0;clock=null;playerId=0;map={
name:"",settings:{},value:null};connected=!1;reason=null;finished=!1;#t=[];#e=[];#n=null;#r=null;#i=0;#s=null;get payloadBytes(){return an(Math.min(this.limits.
datagram_bytes,nn))}channel(t){let e=this.#t.find(n=>n.name===t);if(!e)throw new u(`has no channel ${t}`);return e}receive(t){this.now=Math.max(t,this.now),this.
clock||(this.#s??=this.now+this.limits.timeout_s),this.dialer.receive(this.now,e=>{e.channels.length||this.#o(e);for(let[n,r]of this.inbox.splice(0)){if(this.reason)
return;n==="control"?this.#a(E(r),e):this.routes.get(n)?.(r)}})}#o(t){t.channels=t.urgent=[new pt(0,"control",this)],t.channels[0].send(y([_.HELLO,Pr,null]))}#a([
t,...e],n){if(t===_.CHALLENGE&&this.#n)this.#r=e,n.channels[0].send(y([_.RESUME,e[0],this.#n[1]]));else if(t===_.CHALLENGE&&!this.clock)this.#h(e),this.#l(n);else if(t===
_.RESUMED&&this.#n&&!this.connected)this.#l(n),this.handlers.emit("resumed",!1);else if(t===_.RESTARTED&&this.#r&&!this.connected)this.playerId=0,this.#i++,this.
handlers.emit("resumed",!0),this.reason||this.#h(this.#r),this.reason||this.#l(n);else throw new u(`sent the login message ${t} out of turn`)}#l(t){t.urgent=[t.
channels[0],...this.#e],t.channels=[t.channels[0],...this.#t],this.connected=!0,this.#s=null}#h([t,e,,n,r,i,o]){let a=[["session",te.RELIABLE,1],...i];this.limits=
r,this.#t=a.map(([p,v],O)=>v===te.RELIABLE?new pt(O+1,p,this):Object.assign(new oe(O+1,p,this),{newestOnly:v===te.NEWEST})),this.#e=this.#t.filter((p,v)=>a[v][2]===
Lr),this.clock=new ae(n,this.now),this.onSchema(e,o);let{name:l="",token:h="",options:c={},netSpeedBytesS:d}=this.options,m=y([_.LOG_IN,t,0,l,h,c,this.#n]);try{
A(m.length,r,"before_login_bytes")}catch(p){p instanceof T&&this.close({text:`the login of ${p.message}`,cause:"limit"});return}this.channel("session").send(m),
d&&this.channel("session").send(y([_.NET_SPEED,d]))}#u([t,...e]){if(t===_.WELCOME)[this.playerId]=this.#n=e.slice(1);else if(t===_.MAP)this.#c(...e);else throw new u(
`sent the login message ${t} out of turn`)}async#c(t,e,n){let r=++this.#i;try{let i=this.options.loadMap?.(e,n)??null;if(i instanceof Promise&&(i=await i),r!==this.#i||
this.reason)return;this.map={name:e,settings:n,value:i},this.channel("session").send(y([_.LOADED,t])),this.handlers.emit("mapLoaded",e)}catch(i){if(r!==this.#i)
return;this.handlers.report(i),this.close({text:`the client could not load the map "${e}": ${i}`,cause:"error"})}}send(){let t=this.connected&&this.playerId&&this.
clock?.ask(this.now);t&&this.channel("clock").send(t),this.dialer.poll(this.now),this.reason?this.#m(this.reason):this.#d()}#d(){let{dialer:t,now:e}=this,n=t.connection?.
reason;if(t.refused)this.close({text:t.fault,cause:"refused"});else if(n&&(n.cause!=="timeout"||!this.#n||!this.limits.resume_s))this.close(n);else if(e>=(this.#s??
1/0))this.close({text:`no answer from the server${t.fault&&`: ${t.fault}`}`,cause:"timeout"});else if(n){if(t.startOver(e),!this.connected)return;this.connected=
!1,this.#s=e+this.limits.resume_s,this.handlers.emit("reconnecting")}}close(t){this.reason||(this.reason=t,this.connected=!1,this.#s=this.now+Wr,this.dialer.poll(
this.now),this.#m(t),this.handlers.emit("disconnected",t),this.handlers.clear())}#m(t){let e=this.dialer.connection;(!(!e?.reason&&e?.channels.some(r=>!r.flushed))||
t.cause==="protocol"||this.now>=(this.#s??0))&&this.finish()}finish(){let{connection:t}=this.dialer;for(let e=0;e<Ur&&t&&this.reason;e++)this.dialer.send([t.goodbye(
this.reason)]);this.dialer.startOver(1/0),this.finished=!0}};var ce=class{#t;#e;constructor(t,e){this.#t=t,this.#e=e}get tick(){let t=this.#e();if(!t)return 0;let{paused:e,worldTick:n,networkTick:r}=t.replica.beat;return e?
n:n+t.prediction.tick-r}get paused(){return this.#e()?.replica.beat.paused??!1}get players(){return[...this.#e()?.population.players.values()??[]]}get map(){return this.#t.
map.value}get mapName(){return this.#t.map.name}get settings(){return this.#t.map.settings}#n(t=[],e){let n=e===void 0?void 0:this.#e()?.catalog.under(e);return[
...t].filter(({layout:r})=>n?.includes(r)??!0)}all(t){return this.#n(this.#e()?.population.entities.values(),t).map(({actor:e})=>e)}get(t){return this.#e()?.population.
entities.get(t)?.actor??null}one(t){let e=this.all(t);if(e.length!==1)throw new f(`expected one ${t}, but ${e.length} are in view`);return e[0]}mine(t){return this.#n(
this.#e()?.replica.publisher.mine,t).sort((n,r)=>Number(r.isPawn)-Number(n.isPawn)||n.id-r.id)[0]?.actor??null}player(t){return this.#e()?.population.players.get(
t)??null}};var dn=16,Ir=.1,mn=["joined","spawned","despawned","playerJoined","playerLeft","mapLoaded","snapshot","block","reconnecting","resumed","disconnected"],ue=class{world;joined;steps=new Map;predicting=!0;interpolating=!0;#t;#e;#n;#r;#i=null;#s=[];#o=null;#a=-1/0;#l=!1;constructor(t){
this.#t=t.clock??(()=>performance.now()/1e3),this.#e=new bt(t.onError??(r=>console.error(r)));let e=()=>{let r=this.#t();this.#l||r-this.#a>Ir&&r-this.#n.now>dn/
2e3&&this.#u()},n=t.dial??Ie(t);this.#n=new he(t,n,this.#e,t.clock?()=>{}:e,this.#h.bind(this)),this.world=new ce(this.#n,()=>this.#i),this.joined=new Promise((r,i)=>{
this.#e.add("joined",r),this.#e.add("disconnected",({text:o,cause:a})=>{this.#i?.end(`disconnected: ${o}`),i(new(a==="refused"?I:x)(o))})}),this.joined.catch(()=>{}),
t.clock||(this.#r=setInterval(e,dn)),(t.leaveWithPage??!0)&&globalThis.addEventListener?.("pagehide",this.#d)}#h(t,e){this.#i&&(this.#i.end("the server restarte\
d from a save"),this.#i.replica.clear(),this.#o=this.controls);let n=new Zt(t,e,this.#n,this);this.#i=n;for(let r of this.#s.splice(0))this.#e.guard(()=>r(n.catalog));
this.#e.guard(()=>n.prediction.setControls(this.#o))}get player(){return this.#i?.replica.player??null}get reason(){return this.#n.reason}get serverTimeS(){return this.#n.
clock?.timeS(this.#n.now)??0}get controls(){return this.#i?this.#i.prediction.controls:this.#o}set controls(t){this.#i?.prediction.setControls(t),this.#o=t}get stats(){
let{transport:t,bytesSent:e,bytesReceived:n,connection:r}=this.#n.dialer,{corrections:i=0,tickS:o=0,ahead:a,behind:l}=this.#i?.prediction??{},{rttS:h=0,loss:c=0}=r?.
recovery??{},[d,m]=[a?.offset??0,0-(l?.offset??0)].map(p=>p*o*1e3);return{transport:t,rttMs:h*1e3,loss:c,bytesSent:e,bytesReceived:n,corrections:i,leadMs:d,delayMs:m}}update(){
if(this.#l)throw new f("update() was called from inside an update");this.#a=this.#t(),this.#u()}#u(){let t=this.#n;this.#l=!0;try{t.finished||t.receive(this.#t()),
t.reason||this.#i?.update(),t.finished||t.send()}catch(e){let n=e instanceof u?e.message:`sent something unreadable (${e})`;t.close({text:`protocol error: the s\
erver ${n}`,cause:"protocol"}),t.finish()}this.#l=!1,t.finished&&this.#m()}#c(t){this.#i?t(this.#i.catalog):this.#s.push(t)}on(t,e){if(!mn.includes(t))throw new f(
`there is no event ${t}; there are ${mn.join(", ")}`);return this.#e.add(t,e)}onChange(t,e,n){return this.#c(r=>{let{fields:i}=r.under(t)[0];return i.some(o=>o.
name===e)||dt(t,"field",e,i)}),this.#e.add(ge(t,e),n)}onCall(t,e,n){return this.#c(r=>{let i=r.under(t)[0].calls.filter(({toServer:o})=>!o);return i.some(o=>o.name===
e)||dt(t,"call to clients",e,i)}),this.#e.add(Ee(t,e),n)}onMessage(t,e){return this.#c(n=>n.message(t)),this.#e.add(Se(t),e)}predict(t,e){this.#c(n=>{if(!n.under(
t).some(({controls:r})=>r))throw new f(`${t} has no simulate method`)}),this.steps.set(t,e)}send(t,e={},{reliable:n=!0}={}){if(!this.#i?.replica.player)throw new f(
"the client has not joined; await client.joined first");this.#i.post.message(t,e,n)}upload(t,e=""){if(!this.player||this.reason)throw new f("the client is not i\
n the game; await client.joined first");if(!this.#i?.bulk)throw new f("the game has no bulk channel; add Bulk() to its services");return this.#i.bulk.outbox.add(
t,e)}close(t="the player left"){this.#n.close({text:t,cause:"closed"}),this.#n.finished&&this.#m()}#d=()=>{this.close(),this.#n.finish()};#m(){clearInterval(this.#r),
globalThis.removeEventListener?.("pagehide",this.#d)}};function Xo(s={}){return new ue(s)}export{w as FieldError,T as LimitError,u as ProtocolError,I as Refused,st as RequestFailed,x as TickwireError,f as UsageError,Xo as connect};
