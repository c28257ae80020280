// The tickwire browser client, built from clients/js. MIT licence.
var L=class extends Error{name="TickwireError"},E=class extends L{name="FieldError"},W=class extends L{name="LimitError"},m=class extends L{name="UsageError"},p=class extends L{name="\
ProtocolError"},V=class extends L{name="Refused"},St=class extends L{name="RequestFailed"};var at=r=>`drawn ${r}`,Bt=class{constructor(t){this.report=t}report;#t=new Map;muted=!1;add(t,e){return this.#t.set(t,[...this.#t.get(t)??[],e]),()=>{this.#t.set(
t,this.#t.get(t)?.filter(n=>n!==e)??[])}}has(t){return!!this.#t.get(t)?.length}emit(t,...e){for(let n of(this.muted?null:this.#t.get(t))??[])this.guard(()=>n(...e))}guard(t){
try{let e=t();e instanceof Promise&&e.catch(this.report)}catch(e){this.report(e)}}};var At={INIT:1,ACCEPT:3,DATA:4},v={PADDING:0,PING:1,ACK:2,CLOSE:3,SEGMENT:6,MESSAGE:7,FRAGMENT:8},Ft={RELIABLE:0,UNRELIABLE:1,NEWEST:2,TRACKED:3},lt=["closed","\
timeout","kicked","refused","full","version","schema","key","protocol","limit","too_slow","replaced","seat_lost","shutdown","error","desync","no_match","moved",
"reloading"],wn=1024,gn=11,qe=48,G=20,jt=1e4,kn={datagram_bytes:1200,unreliable_bytes:64*1024,reliable_to_client_bytes:512*2**20,reliable_to_server_bytes:16*2**
20,unacknowledged_bytes:8*2**20,before_login_bytes:4096,nesting:32,calls_per_s:2e3,timeout_s:10,resume_s:30,login_s:30};var X=new TextEncoder,Z=new TextDecoder("utf-8",{ignoreBOM:!0});function ct(r){return Uint8Array.from(r.match(/../g)??[],t=>Number.parseInt(t,16))}function $t(r,t){
return t.every((e,n)=>r[n]===e)}function ht(r){return new DataView(r.buffer,r.byteOffset,r.length)}var S=class{length=0;#t=new Uint8Array(64);#e(t){if(this.length+
t>this.#t.length){let e=new Uint8Array(Math.max(2*this.#t.length,this.length+t));e.set(this.#t),this.#t=e}return this.length+=t,this.length-t}byte(t){let e=this.#e(
1);return this.#t[e]=t,this}bytes(t){let e=this.#e(t.length);return this.#t.set(t,e),this}view(t){let e=this.#e(t);return new DataView(this.#t.buffer,e,t)}varint(t){
let e=t;for(;e>=128;e=Math.floor(e/128))this.byte(e%128+128);return this.byte(e)}sized(t){return this.varint(t.length).bytes(t)}finish(){return this.#t.subarray(
0,this.length)}},B=class{constructor(t,e=0){this.data=t;this.position=e}data;position;get left(){return this.data.length-this.position}byte(){if(this.left<1)throw new p(
"sent a frame that is cut short");return this.data[this.position++]}take(t){if(t>this.left)throw new p("sent a frame that is cut short");return this.position+=t,
this.data.subarray(this.position-t,this.position)}varint(){let t=0;for(let e=0;e<56;e+=7){let n=this.byte();if(t+=(n&127)*2**e,n<128)return t}throw new p("sent \
a number longer than 8 bytes")}sized(){return this.take(this.varint())}};function Tt(r){return Array.from(r,t=>t.toString(16).padStart(2,"0")).join("")}function Kt(r,t){let e=new WebSocket(r),n=setTimeout(()=>e.close(),5e3);e.binaryType="arraybuffer",e.onmessage=({data:i})=>t.received(new Uint8Array(i)),e.onclose=
({code:i})=>{clearTimeout(n),t.lost(`the WebSocket to ${r} closed with code ${i}`)},e.onopen=()=>{clearTimeout(n),t.opened({transport:"websocket",reliable:!0,send(i){
e.readyState===e.OPEN&&e.bufferedAmount<1048576&&e.send(i)},close:()=>e.close()})}}var Mi=1,En=18,Ri=7770,Oi=8,Pi=64;function vn(r){return r.normalize("NFKC").replace(/[^\p{L}\p{N}]/gu,"").toUpperCase()}function Sn({url:r,code:t}){if(!r?.startsWith(
"relay://"))return null;if(t!=null&&typeof t!="string")throw new m("code must be a string");let{hostname:e,pathname:n,searchParams:i}=new URL(r.replace(/^relay/,
"ws")),s=/^relay:\/\/[^/?#]*:(\d+)([/?#]|$)/.exec(r)?.[1],o=i.get("ws")?.replace(/#.*/,"")??`ws://${e}:${s||Ri}`;if(!/^wss?:\/\/[^/]/.test(o))throw new m("a rel\
ay's ?ws= takes a ws:// or wss:// URL");let a=vn(decodeURIComponent(n));if(!a&&t==null)throw new m("a relay needs the host's code: give code");let l=[...vn(t??"")].
slice(0,Pi).join(""),c=[...a||l].slice(0,Oi).join("");return{socketUrl:o,hostCode:c,matchCode:[l,a].find(h=>h&&h!==c)??null}}function An({socketUrl:r,hostCode:t}){
let e=Uint8Array.of(En,...X.encode(JSON.stringify({version:Mi,code:t}))),n=!1;return i=>{let s,o="awaited",a=(l,c)=>{let h=n&&l.cause==="no_match";i.lost(h?{text:"\
the host has gone",cause:"timeout"}:l,!c&&!n)};Kt(r,{opened(l){s=l,l.send(e)},received(l){if(o==="in")return i.received(l);if(o==="out")return;let{cause:c=0,text:h,
again:d=!1}=_i(l);if(o=h?"out":"in",h)return s.close(),a({text:h,cause:lt[c]??"closed"},d);n=!0,i.opened({...s,reliable:!1,relayed:!0})},lost(l){o!=="out"&&i.lost(
{text:"the relay does not answer",cause:"timeout",detail:String(l)})}})}}function _i(r){try{let t=r[0]===En&&JSON.parse(Z.decode(r.subarray(1)));if(typeof t.text==
"string")return t}catch{}return{cause:lt.indexOf("protocol"),text:"what answers at the relay's address is not a relay"}}var Ii=2500,Li=512,Ci=100,xt=256;async function xn(r,t){if(typeof WebTransport>"u")throw new Error("there is no WebTransport here; it needs a recent browser, an\
d a page from https or localhost");let[e,n]=r.replace(/^wt:/,"https:").split("#key="),i=new WebTransport(e,n?{serverCertificateHashes:[{algorithm:"sha-256",value:ct(
n)}]}:{}),s=i.closed.then(()=>"the WebTransport session was closed",String),o=setTimeout(()=>i.close(),Ii);await i.ready.finally(()=>clearTimeout(o));let a=Object.
assign(i.datagrams,{incomingHighWaterMark:xt,incomingMaxBufferedDatagrams:xt,outgoingHighWaterMark:xt,outgoingMaxBufferedDatagrams:xt}),l=(a.createWritable?.()??
a.writable).getWriter();t.opened({transport:"webtransport",reliable:!1,send(h){(l.desiredSize??-1/0)>-xt&&l.write(h).catch(Tn)},close(h){h&&h.length<=Li?i.close(
{closeCode:0,reason:Tt(h)}):i.close()}});let c=Ni(a.readable.getReader(),t).catch(Tn);s.then(async h=>{await Promise.race([c,new Promise(d=>setTimeout(d,Ci))]),
t.lost(h)})}async function Ni(r,t){for(let e=await r.read();!e.done;e=await r.read())t.received(e.value)}function Tn(){}var Di=2e3,Mn=["auto","webtransport","websocket"],Wi=/^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;function Rn(r,t=null){let{url:e=globalThis.location?.origin,
transport:n="auto"}=r;if(!Mn.includes(n))throw new m(`transport is one of ${Mn.join(", ")}, not ${n}`);if(!/^(https?|wss?|wt|relay):\/\/[^/]/.test(e))throw new m(
`url must start with http://, https://, ws://, wss://, wt:// or relay://, not ${e}`);if(t&&n==="webtransport")throw new m("a relay takes pages only by WebSocket");
let i=t?.socketUrl??e,s=new URL(i.replace(/^ws/,"http").replace(/#.*/,"")),o=/^(https|wss|wt):/.test(i)||Wi.test(s.hostname),a=r.token?"the token":r.options?.reservation?
"the reservation's ticket":"";if(a&&!o&&!e.endsWith("#key=any"))throw new m(`${s.origin} does not prove who it is, so anyone on the way could take ${a}; use ${t?
"a relay whose url has ?ws=wss://, which has":"https:// or wss://, which have"} TLS, or end the url in #key=any to accept whoever answers`);if(!o&&globalThis.location?.
protocol==="https:")throw new m(`browsers do not let a page from https:// dial ${s.host} without TLS; it needs wss://`);return t?An(t):Ui(s,e.startsWith("wt:")?
e:null,n)}function Ui(r,t,e){let n=e!=="webtransport"&&!t,i=!1;async function s(o){let{webtransport:a,refusal:l}=t?{webtransport:t,refusal:""}:await Bi(r);if(l)
return o.lost(l,!0);if(!n||a&&e==="auto"&&!i)try{if(!a)throw new Error(`${r} offers no WebTransport`);return i=!0,await xn(a,{...o,received(c){i=!1,o.received(c)}})}catch(c){
if(!n)throw c}Kt(r.href.replace(/^http/,"ws"),o)}return o=>{s(o).catch(a=>o.lost(String(a)))}}async function Bi(r){try{let t=`${r.origin}${r.pathname.replace(/\/$/,
"")}/tickwire.json`,e=globalThis.location?`?origin=${encodeURIComponent(location.origin)}`:"",n=await fetch(t+e,{signal:AbortSignal.timeout(Di)}),i=await n.text();
return n.status===403&&i.includes("?origins=")?{refusal:i.trim()}:{...JSON.parse(i)}}catch{return{}}}var On=["owner","everyone","nobody"],Ht=class{revision=0;#t=new Map;#e=new WeakMap;#n=new Set;add(t,e){this.#t.set(t,{...this.#t.get(t),...e}),this.#e=new WeakMap,
this.revision++}of(t){if(!this.#e.has(t)){let e=t.lineage.flatMap(n=>this.#t.get(n)??[]).reverse();this.#e.set(t,e.length?Object.assign({},...e):null)}return this.#e.
get(t)??null}warnOfMissing({name:t,controls:e}){this.#n.has(t)||(this.#n.add(t),console.warn(`tickwire: the server expects this client to predict ${t}, so it do\
es not rewind it for hits. It is drawn in the past until you call client.predict("${t}", { ${e?"simulate":"step"} }); or declare the class with predicted_by="no\
body".`))}};function Pn(r){if(typeof r=="function")return{simulate:r};if(typeof r!="object"||!r)throw new m("predict takes a function, or { simulate, step }");let t=Object.
entries(r).filter(([,e])=>e!==void 0);for(let[e,n]of t)if(e==="simulate"||e==="step"){if(typeof n!="function")throw new m(`${e} must be a function`)}else{if(e!==
"predictedBy")throw new m(`predict has no option ${e}; it has simulate, step, predictedBy`);if(!On.includes(n))throw new m(`predictedBy is one of ${On.join(", ")}\
, not ${n}`)}return Object.fromEntries(t)}function _n(r,t,{simulate:e}){let n=r.under(t);if(e&&!n.some(({controls:i})=>i))throw new m(`${t} has no simulate meth\
od`);if(!e&&!n.some(({predicted:i})=>i.length))throw new m(`${t} has no field with predicted=True, so nothing of it runs ahead`)}var zt=new DataView(new ArrayBuffer(8));function F(r){return Number.isSafeInteger(Number(r))?Number(r):r}function Gt(r){return zt.setBigInt64(0,BigInt(r)),zt.getFloat64(
0)}function In(r){return zt.setFloat64(0,r),F(zt.getBigInt64(0))}var Nn=256,dt=class{constructor(t){this.value=t}value};function y(r,t=new S){return Je(t,r,0),t.finish()}function M(r){let t=new B(r),e=Dn(t,0);if(t.left)throw new p(
"sent bytes after the end of a message");return e}function Je(r,t,e){if(e>Nn)throw new E("a value is nested too deeply to be sent");if(t==null)r.byte(192);else if(typeof t==
"boolean")r.byte(t?195:194);else if(typeof t=="bigint"||Number.isSafeInteger(t)&&!Object.is(t,-0))Fi(r,BigInt(t));else if(typeof t=="number"||t instanceof dt)r.
byte(203).view(8).setFloat64(0,t instanceof dt?t.value:t);else if(typeof t=="string"){let n=X.encode(t);Yt(r,n.length,32,160,217,218).bytes(n)}else if(t instanceof
Uint8Array)Yt(r,t.length,0,0,196,197).bytes(t);else if(Array.isArray(t)){Yt(r,t.length,16,144,0,220);for(let n of t)Je(r,n,e+1)}else if([Object.prototype,null].
includes(Object.getPrototypeOf(t))){let n=Object.entries(t);Yt(r,n.length,16,128,0,222);for(let i of n.flat())Je(r,i,e+1)}else throw new E(`${String(t)} is not \
plain data, so it cannot be sent`)}function Yt(r,t,e,n,i,s){return t<e?r.byte(n+t):t<256&&i?r.byte(i).byte(t):t<65536?r.byte(s).view(2).setUint16(0,t):(r.byte(s+
1),r.view(4).setUint32(0,t)),r}function Fi(r,t){if(t>=-32n&&t<128n){r.byte(Number(t)&255);return}let e=t<0n?BigInt.asIntN:BigInt.asUintN,n=[8,16,32,64].findIndex(
i=>e(i,t)===t);if(n<0)throw new E(`${t} does not fit in 64 bits`);r.byte((t<0n?208:204)+n);for(let i=(8<<n)-8;i>=0;i-=8)r.byte(Number(t>>BigInt(i)&0xffn))}function Dn(r,t){
if(t>Nn)throw new p("sent a value that is nested too deeply");let e=r.byte(),n=i=>Number(Ln(r,i,!1));if(e<128)return e;if(e<144)return Cn(r,e-128,t);if(e<160)return Qe(
r,e-144,t);if(e<192)return Z.decode(r.take(e-160));if(e>=224)return e-256;if(e===192)return null;if(e===194||e===195)return e===195;if(e>=196&&e<=198)return new Uint8Array(
r.take(n(e-196)));if(e===202)return ht(r.take(4)).getFloat32(0);if(e===203)return ht(r.take(8)).getFloat64(0);if(e>=204&&e<=211)return Ln(r,e&3,e>=208);if(e>=217&&
e<=219)return Z.decode(r.take(n(e-217)));if(e===220||e===221)return Qe(r,n(e-219),t);if(e===222||e===223)return Cn(r,n(e-221),t);throw new p(`sent the MessagePa\
ck type ${e}, which this client does not read`)}function Ln(r,t,e){let n=ht(r.take(1<<t));return t===0?e?n.getInt8(0):n.getUint8(0):t===1?e?n.getInt16(0):n.getUint16(
0):t===2?e?n.getInt32(0):n.getUint32(0):F(e?n.getBigInt64(0):n.getBigUint64(0))}function Qe(r,t,e){if(t>r.left)throw new p("sent a message that is cut short");return Array.
from({length:t},()=>Dn(r,e+1))}function Cn(r,t,e){let n=Qe(r,2*t,e);return Object.fromEntries(Array.from({length:t},(i,s)=>[String(n[2*s]),n[2*s+1]]))}var ut=()=>null,mt=64;function Mt([r,t]=[0,mt],e=1){return[r+e,t]}var P=class{constructor(t){this.label=t}label;toWire(t){return t}fromWire(t,e){return this.check(
t)}wrong(t,e){let n=typeof e=="object"&&e?Object.prototype.toString.call(e):String(e);throw new E(`${this.label} must be ${t}, not ${typeof e} ${n.slice(0,40)}`)}checkLength(t,e=1/0){
if(t>e)throw new E(`${this.label} has length ${t}, above its max_length of ${e}`)}};function w(r,t){if(r===t)return!0;if(typeof r!="object"||typeof t!="object"||
!r||!t)return!1;if(Symbol.iterator in r&&Symbol.iterator in t){let[e,n]=[[...r],[...t]];return e.length===n.length&&e.every((i,s)=>w(i,n[s]))}return[r,t].every(
e=>e.constructor===Object)&&w(Object.entries(r),Object.entries(t))}var Rt=class extends P{constructor(e,n){super(e);this.type=n}type;zero(){return new Uint8Array}check(e){return e instanceof Uint8Array||this.wrong("a Uint8Array",
e),this.checkLength(e.length,this.type.max_length),new Uint8Array(e)}},Vt=class extends Rt{zero(){return""}check(t){return typeof t!="string"&&this.wrong("a str\
ing",t),t.length>(this.type.max_length??1/0)&&this.checkLength([...t].length,this.type.max_length),t}},tt=class{},et=class extends P{constructor(e,n){super(e);this.
target=n}target;zero(){return null}check(e){return e===null||e instanceof tt&&e.$is(this.target)?e:this.wrong(`a ${this.target} or null`,e)}toWire(e){return e instanceof
tt&&e.alive?Math.max(e.id,0):0}fromWire(e,n){return e?n(e,this.target==="Player"):null}},Xt=class extends P{constructor(e,n){super(e);this.values=n}values;zero(){
return this.values[0]}check(e){return this.values.includes(e)?e:this.wrong(`one of ${this.values.join(", ")}`,e)}toWire(e){return this.values.indexOf(e)}fromWire(e){
return this.check(this.values[e])}};var q=class extends P{constructor(e,n,i){super(e);this.item=n;this.maxLength=i}item;maxLength;itemsOf(e){return Array.isArray(e)||e instanceof Set?[...e]:this.wrong(
"an array or a Set",e)}build(e){return e}zero(){return this.build([])}check(e,n){let i=this.itemsOf(e);return this.checkLength(i.length,this.maxLength),this.build(
i.map(s=>this.item.check(s,Mt(n))))}toWire(e){return this.itemsOf(e).map(n=>this.item.toWire(n))}fromWire(e,n){return this.build(e.map(i=>this.item.fromWire(i,n)))}},
qt=class extends q{build(t){return new Set(this.item instanceof et?t.filter(Boolean):t)}},Jt=class extends q{constructor(e,n,i,s){super(e,new Ot(e,[n,i]),s);this.
key=n}key;check(e,n){return super.check(e,Mt(n,-1))}itemsOf(e){return e instanceof Map?[...e]:this.wrong("a Map",e)}build(e){let n=e;return new Map(this.key instanceof
et?n.filter(([i])=>i):n)}},Ot=class extends P{constructor(e,n){super(e);this.kinds=n}kinds;zero(){return this.kinds.map(e=>e.zero())}check(e,n){let i=this.kinds.
length;return(!Array.isArray(e)||e.length!==i)&&this.wrong(`an array of ${i} values`,e),this.kinds.map((s,o)=>s.check(e[o],Mt(n)))}toWire(e){return this.kinds.map(
(n,i)=>n.toWire(e[i]))}fromWire(e,n){return this.kinds.map((i,s)=>i.fromWire(e[s],n))}},Qt=class extends P{constructor(e){super(e.label);this.kind=e}kind;zero(){
return null}check(e,n){return e===null?null:this.kind.check(e,n)}toWire(e){return e===null?null:this.kind.toWire(e)}fromWire(e,n){return e===null?null:this.kind.
fromWire(e,n)}},pt=class extends P{constructor(e,n,i=!1){super(e);this.name=e;this.fields=n;this.recursive=i}name;fields;recursive;#t(e){return Object.fromEntries(
this.fields.map((n,i)=>[n.name,e(n,i)]))}zero(){return this.#t(e=>e.default())}check(e,n){(typeof e!="object"||!e||Symbol.iterator in e)&&this.wrong("an object",
e);let[i,s]=Mt(n);if(this.recursive&&i>Math.min(s,mt))throw new W(`${this.label} is nested too deeply, over the limit nesting=${Math.min(s,mt)}`);let o=this.fields.
map(l=>l.name),a=Object.keys(e).find(l=>l!=="$type"&&!o.includes(l));if(a)throw new E(`${this.label} has no field ${a}; it has ${o.join(", ")}`);return this.#t(
l=>{let c=Object.hasOwn(e,l.name)?e[l.name]:void 0;return c===void 0&&!this.recursive?l.default():l.kind.check(c===void 0?l.default():c,[i,s])})}toWire(e){return this.
fields.map(({name:n,kind:i})=>i.toWire(e[n]))}fromWire(e,n){return this.#t(({kind:i},s)=>i.fromWire(e[s],n))}},Zt=class extends P{constructor(e,n,i=0){super(e);
this.choices=n;this.zeroPosition=i}choices;zeroPosition;#t(e){let n=this.choices.map(({name:s})=>s),i=n.indexOf(e?.$type??"");return i<0?this.wrong(`an object w\
hose $type is one of ${n.join(", ")}`,e):i}zero(){return this.check({$type:this.choices[this.zeroPosition].name})}check(e,n){let i=this.choices[this.#t(e)];return{
$type:i.name,...i.check(e,n)}}toWire(e){let n=this.#t(e);return[n,this.choices[n].toWire(e)]}fromWire(e,n){let[i,s]=e;return{$type:this.choices[i].name,...this.
choices[i].fromWire(s,n)}}};function R(r,t,e){return Math.min(Math.max(r,t),e)}function Y(r){return[...r].sort((t,e)=>t-e)}function C(r,t,e){r.push(t)>e&&r.shift()}function A(r,t){return r.
reduce((e,n,i)=>e+n*t[i],0)}function ft(r){let t=Math.sqrt(A(r,r))||1;return r.map(e=>e/t)}var ji=2**52,$i=["x","y","z","w"],j=class extends P{size=1;toWords(t){return[this.toWire(t)]}fromWords(t,e){return this.fromWire(t[e],ut)}},te=class extends j{zero(){
return!1}check(t){return typeof t=="boolean"||t===0||t===1?!!t:this.wrong("a boolean",t)}toWords(t){return[Number(t)]}};function Wn(r,t,e,n,i){if(e>=n&&e<=i)return e;
let[s,o]=e>i?["above its max",t.max]:["below its min",t.min];if(o===void 0)throw new E(`${r} is ${e}, too far from zero to be sent`);if(!t.clamp)throw new E(`${r}\
 is ${e}, ${s} of ${o}`);return o}var Ki=r=>typeof r=="number"?r:F(r),ee=class extends j{constructor(e,n){super(e);this.type=n;this.#t=[n.min,n.max].every(i=>Number.
isSafeInteger(i??0))?Ki:BigInt}type;#t;zero(){let{min:e=0,max:n=0}=this.type;return e>0?this.#t(e):this.#t(n>=0?0n:n)}check(e){typeof e!="bigint"&&!Number.isInteger(
e)&&this.wrong("a whole number",e);let{min:n=-(2n**63n),max:i=2n**63n-1n}=this.type,s=Wn(this.label,this.type,e,n,i);if(typeof s=="number"&&!Number.isSafeInteger(
s))throw new E(`${this.label} is ${s}, which a number may have rounded; give it as a bigint`);return this.#t(s)}toWire(e){return F(BigInt(e))}},$=class extends j{constructor(e,n){
super(e);this.type=n;let i=n.step?1/n.step:0;this.scale=Math.abs(i-Math.round(i))<=1e-12*i?Math.round(i):i;let s=n.step?ji*n.step:Number.MAX_VALUE;this.low=Number(
n.min??-s),this.high=Number(n.max??s),this.#t=Math.floor(this.low*this.scale+1e-9)+0,this.#e=Math.ceil(this.high*this.scale-1e-9)+0,this.isRotation=n.type==="qu\
at"}type;scale;low;high;isRotation;#t;#e;zero(){return this.join(this.isRotation?[0,0,0,1]:Array(this.size).fill(R(0,this.low,this.high)))}check(e){let n=this.split(
e).map(s=>(Number.isFinite(s)||this.wrong(this.size>1?"made of finite numbers":"a finite number",s),Number(Wn(this.label,this.type,s,this.low,this.high))));if(!this.
isRotation)return this.join(n);let i=A(n,n);if(!i)throw new E(`${this.label} is all zeros, which is no rotation`);return this.join(Math.abs(i-1)<1e-9?n:ft(n))}#n(e){
return this.scale?e>=this.high?this.#e:e<=this.low?this.#t:Math.floor(e*this.scale+.5):e}#i(e){if(!this.scale)return[...e];let n=e.map(i=>i>=this.#e?this.high:i<=
this.#t?this.low:i/this.scale);return this.isRotation?ft(n):n}toWire(e){let n=this.split(e).map(i=>this.#n(i));return this.size>1?n:n[0]}fromWire(e){return this.
join(this.#i((this.size>1?e:[e]).map(Number)))}toWords(e){return this.split(e).map(n=>this.scale?this.#n(n):In(n))}components(e,n){return this.#i(e.slice(n,n+this.
size).map(this.scale?Number:Gt))}fromWords(e,n){return this.join(this.components(e,n))}},ne=class extends ${split(t){return[t]}join(t){return t[0]}},yt=class extends ${constructor(e,n,i){
super(e,n);this.size=i}size;split(e){if(Array.isArray(e)&&e.length===this.size)return e;let n=$i.slice(0,this.size);return(typeof e!="object"||!e||Array.isArray(
e))&&this.wrong(`{${n}}`,e),n.map(i=>e[i])}join([e,n,i,s]){return this.size===2?{x:e,y:n}:this.size===3?{x:e,y:n,z:i}:{x:e,y:n,z:i,w:s}}},ie=class extends j{constructor(e,n){
super(e);this.type=n;this.#t=new Map(Object.entries(n.members))}type;#t;zero(){return this.type.flags?[]:[...this.#t.keys()][0]}check(e){return this.fromWire(this.
toWire(e))}#e(e){return this.#t.get(e)??this.wrong(`one of ${[...this.#t.keys()].join(", ")}`,e)}toWire(e){return this.type.flags?(Array.isArray(e)||this.wrong(
`an array of ${this.type.name} names`,e),F(e.reduce((n,i)=>n|BigInt(this.#e(i)),0n))):this.#e(e)}fromWire(e){let n=[...this.#t];return this.type.flags?n.filter(
([,i])=>BigInt(i)&BigInt(e)).map(([i])=>i):n.find(([,i])=>i===e)?.[0]??this.wrong(`a member of ${this.type.name}`,e)}};function se(r,t,e=[]){let n=i=>se(r,i,e);switch(t.type){case"bool":return new te(r);case"int":return new ee(r,t);case"float":return new ne(r,t);case"vec2":return new yt(
r,t,2);case"vec3":return new yt(r,t,3);case"quat":return new yt(r,t,4);case"enum":return new ie(r,t);case"literal":return new Xt(r,t.values);case"str":return new Vt(
r,t);case"bytes":return new Rt(r,t);case"reference":return new et(r,t.target);case"list":case"tuple":return new q(r,n(t.item),t.max_length);case"set":case"froze\
nset":return new qt(r,n(t.item),t.max_length);case"dict":return new Jt(r,n(t.key),n(t.value),t.max_length);case"fixed":return new Ot(r,t.items.map(n));case"opti\
onal":return new Qt(n(t.item));case"struct":return Pt(t.name,t.fields,t.linked);case"link":return e[t.to];case"choice":return new Zt(r,t.items.map(n),t.zero);default:
throw new p(`declares ${r} as ${t.type}, which this client does not know; update it`)}}function Pt(r,t,e){let n=[{name:r,fields:t},...e??[]].map(s=>({...s,made:[]})),
i=n.map(s=>new pt(s.name,s.made,!!e));for(let s of n)s.made.push(...Object.entries(s.fields).map(o=>Ze(s.name,...o,i)));return i[0]}function Ze(r,t,e,n=[]){let i=se(
`${r}.${t}`,e,n),s=e.default===void 0?void 0:M(ct(e.default));return{name:t,kind:i,press:e.press??!1,default:()=>s===void 0?i.zero():i.fromWire(s,ut)}}function tn({
type:r,item:t,key:e,value:n,items:i=[],fields:s={},linked:o=[]}){let a=[t,e,n,...i,...Object.values(s),...o];return r==="reference"||a.some(l=>l&&tn(l))}var O={PREDICTORS:0,INPUT:1,SEED:2,SIZE:3},Un=-1,x={OWNER:1,EVERYONE:2,NOBODY:3},en=class{constructor(t,e,n){this.name=t;this.number=n;this.lineage=[t,...e.bases],
this.controls=e.controls&&Pt(e.controls.name,e.controls.fields,e.controls.linked),this.#e([0,0]);let i=0;for(let[s,o]of Object.entries(e.fields)){let a=Ze(t,s,o),
{kind:l}=a,c=l instanceof j?this.#e(l.toWords(a.default())):this.#t(i++,0),{smooth:h=!1,predicted:d=!1}=o,u=tn(o);s.startsWith("_")||this.fields.push({...a,...c,
smooth:h,predicted:d,refers:u,shadow:-1}),s==="_controls"&&(this.forwarded=c.first)}if(this.smooth=this.fields.filter(s=>s.smooth),this.predicted=this.fields.filter(
s=>s.predicted),this.controls||this.predicted.length){this.exact=this.defaults.length;let s=O.SIZE;for(let o of this.predicted)o.kind instanceof $&&o.kind.scale&&
(o.shadow=this.exact+s,s+=o.size);this.#e(Array(s).fill(0))}this.calls=Object.entries(e.calls).map(([s,o],a)=>({name:s,number:a,route:o.route,reliable:o.reliable,
toServer:o.route==="server"||o.route==="request",parameters:Pt(`${t}.${s}`,o.arguments),required:[...Object.values(o.arguments),{default:""}].findIndex(l=>"defa\
ult"in l),result:o.result?se(`the result of ${t}.${s}`,o.result):null}))}name;number;lineage;parts=[];fields=[];smooth;predicted;forwarded=-1;defaults=[];exact=-1;controls;calls;#t(t,e){
let n={number:this.parts.length,first:t,size:e};return this.parts.push(n),n}#e(t){return this.#t(this.defaults.push(...t)-t.length,t.length)}},re=class{constructor(t,e){
this.game=t;let{actors:n,messages:i,history:s}=e.services.replication;this.layouts=Object.entries(n).map((o,a)=>new en(...o,a)),this.messages=Object.entries(i).
map(([o,a])=>Pt(o,a.fields,a.linked)),this.depth=s,this.classBits=32-Math.clz32(Math.max(this.layouts.length-1,0));for(let{controls:o}of this.layouts)o&&!this.inputs.
some(({name:a})=>a===o.name)&&this.inputs.push(o)}game;layouts;messages;inputs=[];depth;classBits;under(t){let e=this.layouts.filter(({lineage:n})=>n.includes(t));
return e.length?e:nt(this.game,"actor class",t,this.layouts)}message(t){return this.messages.find(e=>e.name===t)??nt(this.game,"message",t,this.messages)}};function nt(r,t,e,n){
let i=n.map(s=>s.name).join(", ")||"none";throw new m(`${r} has no ${t} ${e}; it has ${i}`)}function N({words:r}){let t=Number(r[0]),e=t%2**20;return{possessed:(e&1)===1,interval:(e>>1&2047)+1,teleports:e>>12,ownerId:(t-e)/2**20}}var bt=class{constructor(t){
this.depth=t}depth;versions=[];get newest(){return this.versions[this.versions.length-1]}find(t){let e=this.versions.length-1;for(;e>=0&&this.versions[e].tick>t;)
e--;return e}madeAt(t){let e=this.versions[this.find(t)];return e?.tick===t?e:void 0}confirm(t,e){let n=this.madeAt(t);return n&&(n.heldUntil=Math.max(n.heldUntil,
e)),n!==void 0}store(t){let e=this.find(t.tick);e<0&&this.versions.length||(this.versions.splice(e+1,0,t),this.versions.length>this.depth&&this.versions.shift())}};
function nn(r,t,e,n){let i=r.flag(),s=i&&!r.flag(),o=t-r.count()+1;if(s)return n?.confirm(o,t)??!0;let a=i?1/0:o-r.count(),l=i?n?.newest:n?.madeAt(a),c=i?null:e.
parts.map(()=>r.flag()),h=n!==void 0&&(i||l!==void 0),d={tick:o,heldUntil:t,words:[],objects:[],hidden:[]};return e.parts.forEach(({first:u,size:f},b)=>{let g=c?
c[b]:r.flag(),T=(g?!i:!i||r.flag())?l:void 0;d.hidden[b]=!g&&(T?.hidden[b]??!0);for(let Et=u;Et<u+f;Et++)d.words[Et]=g?r.word(T?.words[Et]??0):(T?.words??e.defaults)[Et];
if(f)return;let Q=g?r.bytes():null;d.objects[u]=Q&&h?Hi(e,u,T?.objects[u],Q):T?.objects[u]}),!n||n.confirm(o,t)?!0:(h&&n.store(d),h)}function Hi(r,t,e,n){return r.
fields.find(({first:s,size:o})=>!o&&s===t)?.kind instanceof q?zi(e??[],M(n)):M(n)}function zi(r,t){return t.flatMap(([e,n=0])=>{if(Array.isArray(e))return e;if(!(e>=
0&&n>=0&&e+n<=r.length))throw new p("sent a malformed edit");return r.slice(e,e+n)})}var _t=(r,t)=>`change ${r}.${t}`,oe=class{constructor(t,e){this.population=t;this.handlers=e}population;handlers;mine=new Set;#t=new Map;#e=new Set;#n=[];#i=[];flush(){
let{touched:t}=this.population,e=new Set([...this.#e,...t]);t.clear(),this.publish([...e]),this.#s(this.#n,!0)}flushHeld(){this.#s(this.#i,!1)}#s(t,e){for(let[n,
i,s]of t.splice(0)){if(!n.alive)continue;let o={[i.name]:n.confirmed[i.name]},a=e&&!(i.predicted&&this.population.hooks?.isShownAhead(n));for(let l of n.layout.
lineage){let[c,h]=[_t(l,i.name),[n.actor,s]];a&&this.population.hooks?.whenDrawn(n,n.history.newest.tick,c,h,o),this.handlers.emit(c,...h)}}}publish(t){let e=t.
map(({link:n})=>n);for(let n of t)this.#o(n);for(let[n,i]of t.entries())this.population.hooks?.updated(i,e[n])}#o(t){let{shown:e,confirmed:n,history:i,layout:s}=t,
o=i.newest,a=this.#e.delete(t);if(o===e&&!a)return;t.shown=o,t.link=N(o),t.parentId=Number(o.words[1]),t.isMine?this.mine.add(t):this.mine.delete(t);let l=!e||a||
o.objects.some((h,d)=>h!==e.objects[d]);l&&this.#l(t);let c=this.#r(t);for(let h of s.fields){let d=n[h.name],u=!e||Gi(h,e,o);if(!(u||h.shadow>=0||l&&!h.size&&h.
refers))continue;let f=Yi(h,o,s.exact,c);if(e&&!h.size&&w(d,f))continue;n[h.name]=f;let b=t.held&&h.predicted;b?t.relinked||=h.refers:t.values[h.name]=f,e&&(u||
!h.size)&&(b?this.#i:this.#n).push([t,h,d])}}#r(t){return(e,n)=>{let i=n?-e:e;return t.targets.add(i),this.#t.set(i,(this.#t.get(i)??new Set).add(t)),this.population.
find(e,n)}}#l(t){for(let e of t.targets){let n=this.#t.get(e);n?.delete(t)&&!n.size&&this.#t.delete(e)}t.targets.clear()}cameOrWent(t,e){for(let n of this.#t.get(
e?-t:t)??[])this.#e.add(n)}forget(t){this.#l(t),this.mine.delete(t),this.#e.delete(t),this.cameOrWent(t.id,!1)}};function Gi({first:r,size:t},e,n){if(!t)return e.
objects[r]!==n.objects[r];for(let i=r;i<r+t;i++)if(e.words[i]!==n.words[i])return!0;return!1}function Yi(r,{words:t,objects:e},n,i){let{kind:s,first:o,size:a,shadow:l}=r;
return a?l<0||!t[n+O.PREDICTORS]?s.fromWords(t,o):s.join(t.slice(l,l+a).map(Gt)):e[o]===void 0?r.default():s.fromWire(e[o],i)}var ae=class extends tt{constructor(e,n){super();this.id=e;this.name=n}id;name;alive=!0;connected=!0;$is(e){return e==="Player"}},wt=class{constructor(t,e,n,i){
this.id=t;this.layout=e;this.spawnedAt=n;this.around=i;this.actor=new le(this)}id;layout;spawnedAt;around;actor;history=new bt(0);values={};confirmed={};shown=null;link=N(
{words:[0]});parentId=0;targets=new Set;held=!1;seed=0;relinked=!1;alive=!0;smoothed=null;get isMine(){return this.link.ownerId===this.around.playerId()}get isPawn(){
return this.link.possessed&&this.layout.controls!==null}get isDriven(){return this.isPawn&&this.isMine}exact(t){return this.layout.exact<0?0:Number(this.shown?.
words[this.layout.exact+t]??0)}get isConcluded(){return this.exact(O.INPUT)===Un}get isMeantToBePredicted(){let t=this.exact(O.PREDICTORS);return t===x.EVERYONE||
t===x.OWNER&&this.isMine}},_=Symbol("entity"),Vi=[null,"owner","everyone","nobody"],Bn=new WeakMap;function Fn(r){if(!(r instanceof le))throw new m(`expected an\
 actor, not ${r}`);return r[_]}function Xi(r){let t=n=>({enumerable:!0,get(){return this[_].around.read(this[_],n)},set(i){this[_].around.write(this[_],n,i)}}),
e=Bn.get(r)??{id:{enumerable:!0,get(){return this[_].id}},...Object.fromEntries(r.fields.map(n=>[n.name,t(n)]))};return Bn.set(r,e),e}var le=class extends tt{$type;constructor(t){
super(),this.$type=t.layout.name,Object.defineProperty(this,_,{value:t}),Object.defineProperties(this,Xi(t.layout));for(let e of t.layout.calls.filter(({toServer:n})=>n))
Object.defineProperty(this,e.name,{value:(...n)=>t.around.call(t,e,n)})}$is(t){return t==="Actor"||this[_].layout.lineage.includes(t)}get alive(){return this[_].
alive}get owner(){return this[_].around.find(this[_].link.ownerId,!0)}get role(){let{alive:t,id:e,isDriven:n,isMine:i,held:s}=this[_];return t&&(e<0||n||i&&s)?"\
autonomous":"simulated"}get net(){let t=this[_],{around:e,confirmed:n,parentId:i}=t,s=Vi[t.exact(O.PREDICTORS)],o=()=>e.teleport(t);return{parent:e.find(i,!1),confirmed:n,
predictedBy:s,teleport:o}}get smoothed(){let t=this[_],{smooth:e}=t.layout,n=i=>({enumerable:!0,get:()=>t.around.smoothed(t,i)??t.actor[i.name]});return t.smoothed??=
Object.create(t.actor,Object.fromEntries(e.map(i=>[i.name,n(i)]))),t.smoothed}};var k={SPAWN:0,DESPAWN:1,UPDATE:2,CALL:3,MESSAGE:4,REPLY:5,PLAYERS_CAME:6,PLAYERS_LEFT:7,JOINED:8,PLAYERS_STATUS:9,BEAT:10,AT:11,VANISH:12},jn={ANSWERED:0,REFUSED:1},
$n=5,ce=class{constructor(t,e){this.catalog=t;this.session=e}catalog;session;sent=!1;#t=new Map;#e=0;#n=null;#i=1/0;#s=0;message(t,e,n){let i=this.catalog.message(
t),s=i.toWire(i.check(e,[0,this.session.limits.nesting]));this.#o(k.MESSAGE,[0,this.catalog.messages.indexOf(i),s],n)}call(t,e,n){let{parameters:i}=e;if(n.length>
i.fields.length)throw new E(`${i.name} takes ${i.fields.length} arguments, not ${n.length}`);let s=i.fields.find((c,h)=>h<e.required&&n[h]===void 0);if(s)throw new E(
`${i.name} needs the argument ${s.name}`);let o=Object.fromEntries(n.map((c,h)=>[i.fields[h].name,c])),a=e.route==="request"?++this.#e:0,l=i.toWire(i.check(o,[-1,
this.session.limits.nesting]));return this.#o(k.CALL,[0,t,e.number,l,a],e.reliable),a?new Promise((c,h)=>this.#t.set(a,{call:e,resolve:c,reject:h})):void 0}#o(t,e,n){
let{session:i}=this;if(i.reason)throw new m(`the client is not connected: ${i.reason.text}`);if(i.wish.spectate)throw new m("a spectator sends no calls or messa\
ges");if(this.#n)throw new m(`this actor is gone, since ${this.#n}; get it from the world again`);let s=i.limits.calls_per_s;if(this.#i=Math.min(this.#i+(i.now-
this.#s)*s,s*$n),this.#s=i.now,this.#i<1)throw new W(`${s*$n} calls in a burst is over the limit calls_per_s=${s}`);!n&&!i.connected||(i.channel(n?"stream":"eve\
nts").send(y(e,new S().byte(t))),this.#i--,this.sent=!0)}settle(t,e,n,i){let s=this.#t.get(t);e===jn.ANSWERED?s?.resolve(s.call.result?.fromWire(n,i)):s?.reject(
new(e===jn.REFUSED?V:St)(String(n))),this.#t.delete(t)}end(t){this.#n=t;for(let{reject:e}of this.#t.values())e(new St(t));this.#t.clear()}};var qi=256,Ji=60,Kn=3;function he(r,t,e){if(r[0]!==k.AT)return[e,r];if(r.length<=Kn)throw new p("sent a malformed tick");let n=(r[1]|r[2]<<8|r[3]<<16)-t<<8>>8;return[
t+n,r.subarray(1+Kn)]}var sn=(r,t)=>`call ${r}.${t}`,rn=r=>`message ${r}`,de=class{constructor(t,e,n){this.population=t;this.post=e;this.handlers=n;this.publisher=
new oe(t,n)}population;post;handlers;publisher;player=null;beat={paused:!1,worldTick:0,networkTick:0};messageTick=0;completeTick=0;#t=0;#e=[];#n=0;#i=0;#s=[];worldTickAt(t){
let{paused:e,worldTick:n,networkTick:i}=this.beat;return e?n:n+t-i}get isStreamBehind(){return this.#i>this.#n}receiveStream(t){this.#e.push(t)}receiveEvent(t,e){
let n=new B(t),i=n.varint();this.#i=Math.max(this.#i,i),this.#s.push({position:i,cameAt:e,data:n.take(n.left)})}apply(t){for(let n of this.#e.splice(0)){for(;this.#s[0]?.
position<=this.#n;)this.#o(this.#s.splice(0,1)[0].data,t);this.#n++;let[i,s]=he(n,t,this.#t);this.messageTick=this.#t=i,s.length&&this.#r(s)}this.publisher.flush();
let e=this.#s.length>qi;this.#s=this.#s.filter(({position:n,cameAt:i,data:s})=>!this.#o(s,t,n>this.#n,t-i<Ji&&!e))}#o(t,e,n=!1,i=!1){let[s,o]=he(t,e,0);if(this.
messageTick=s,s&&!o.length)return n||(this.completeTick=Math.max(this.completeTick,s)),!(n&&i);if(o[0]!==k.UPDATE&&o[0]!==k.DESPAWN)return this.#r(o,n&&i);if(n&&
o[0]===k.UPDATE)this.population.readUpdate(o.subarray(1)),this.publisher.flush();else if(n)for(let a of this.population.readDespawns(o.subarray(1)).values())a&&
this.population.hooks?.expectEnd(a,s);return!0}clear(){this.player=null,this.#a(this.population.remove(),!1);for(let t of[...this.population.players.keys()])this.#u(
t)}#r(t,e=!1){let[n,i]=[t[0],t.subarray(1)];if(n===k.SPAWN)return this.#l(i),!0;if(n===k.UPDATE){if(this.population.readUpdate(i))return!0;throw new p("sent a l\
arge update against a state that the client does not hold")}return n!==k.PLAYERS_CAME&&this.publisher.flush(),n===k.DESPAWN||n===k.VANISH?(this.#a(this.population.
remove(this.population.readDespawns(i).keys()),n===k.DESPAWN),!0):this.#h(n,M(i),e)}#l(t){let e=this.population.readSpawns(t),n=e.filter(({held:i})=>!i);for(let i of e)
this.publisher.cameOrWent(i.id,!1);this.publisher.publish(e);for(let i of n)this.population.hooks?.arrive(i)}#a(t,e){let n=t.map(({alive:i})=>i);for(let i of t)
i.alive=!1,this.publisher.forget(i);for(let[i,s]of t.entries())this.population.hooks?.depart(s,this.messageTick,n[i],e)}#c(t,e,n){this.population.hooks?.whenDrawn(
t,this.messageTick,e,n),this.handlers.emit(e,...n)}#h(t,e,n){let{population:i,handlers:s}=this,o=!1,a=(l,c)=>{let h=i.find(l,c);return o||=!h,h};switch(t){case k.
MESSAGE:{let l=i.catalog.messages[e[0]],c=l.fromWire(e[1],a);if(n&&o)return!1;this.#c(null,rn(l.name),[c]);break}case k.CALL:{let l=i.entities.get(e[0]);if(!l)return!n;
let c=l.layout.calls[e[1]],h=Object.values(c.parameters.fromWire(e[2],a));if(n&&o)return!1;for(let d of l.layout.lineage)this.#c(l,sn(d,c.name),[l.actor,...h]);
break}case k.REPLY:this.post.settle(e[0],e[1],e[2],a);break;case k.PLAYERS_CAME:for(let[l,c]of e)this.#d(l,c);break;case k.PLAYERS_STATUS:for(let[l,c,h]of e)Object.
assign(i.players.get(l)??{},{name:c,connected:h});break;case k.PLAYERS_LEFT:for(let l of e)this.#u(l);break;case k.BEAT:e[2]>=this.beat.networkTick&&(this.beat=
{paused:e[0],worldTick:e[1],networkTick:e[2]});break;case k.JOINED:this.player=i.players.get(e[1])??null,this.player&&s.emit("joined",this.player);break;default:
throw new p(`sent a message of the unknown kind ${t}`)}return!0}#d(t,e){if(this.population.players.has(t))return;let n=new ae(t,e);this.population.players.set(t,
n),this.publisher.cameOrWent(t,!0),this.handlers.emit("playerJoined",n)}#u(t){let e=this.population.players.get(t);e&&(e.alive=e.connected=!1,this.population.players.
delete(t),this.publisher.cameOrWent(t,!0),this.handlers.emit("playerLeft",e))}};var gt=class{constructor(t,e,n){this.number=t;this.name=e;this.mailroom=n}number;name;mailroom;get flushed(){return!0}unexpected(t){throw new p(`sent a frame of\
 type ${t} on the channel ${this.name}`)}};function I(r,t,e,n=W){if(r>t[e])throw new n(`${r} bytes is over the limit ${e}=${t[e]}`)}var kt="bulk",ue="bulk.chunks",K={HELLO:0,OFFER:1,NO_SOCKET:2,PROGRESS:3,DONE:4,CANCEL:5},it={SNAPSHOT:1,BLOCK:2,UPLOAD:3};async function Hn(r){let t=new Blob([
r]).stream().pipeThrough(new CompressionStream("deflate"));return new Uint8Array(await new Response(t).arrayBuffer())}async function zn(r,t){let e=new Blob([r]).
stream().pipeThrough(new DecompressionStream("deflate")).getReader(),n=0;for(let i=await e.read();!i.done;i=await e.read())t.set(i.value,n),n+=i.value.length;if(n<
t.length)throw new RangeError("too few bytes")}var Qi=.25,Zi=30,ts=4096,me=class{constructor(t,e){this.session=t;this.chunkBytes=e}session;chunkBytes;#t=new Map;#e=new Set;#n=new Map;#i=Promise.resolve();#s=!1;add([
t,e,n]){let i=this.#t.get(t[1])??this.#o(t);if(!i||i.bitmap[e>>3]&1<<(e&7))return;let s=i.data.subarray(e*this.chunkBytes,(e+1)*this.chunkBytes);if(!(e>=0&&s.length))
throw new p("sent a chunk beyond the end of its payload");i.bitmap[e>>3]|=1<<(e&7),i.missing--,i.inflating++,i.progressAt=this.session.now,this.#i=this.#i.then(
async()=>{try{await zn(n,s),i.inflating--}catch{this.#s=!0}})}#o(t){let[e,n,i,,s]=t;if(e!==it.SNAPSHOT&&e!==it.BLOCK)throw new p(`sent a payload of the kind ${e}`);
if(I(s,this.session.limits,"reliable_to_client_bytes",p),this.#e.has(n))return;if(e===it.SNAPSHOT){let h=this.#n.get(i)??n;if(n<h)return;this.#t.delete(h),this.#n.
set(i,n)}let[o,a]=[Math.ceil(s/this.chunkBytes),this.session.now],[l,c]=[new Uint8Array(s),new Uint8Array(Math.ceil(o/8))];return this.#t.set(n,{label:t,data:l,
bitmap:c,missing:o,inflating:0,progressAt:a,reportedAt:a}),this.#t.get(n)}update(){if(this.#s)throw new p("sent a chunk that does not inflate to its declared si\
ze");let t=this.session.now;for(let[e,n]of this.#t)n.missing?t-n.progressAt>=Zi?(this.#t.delete(e),this.#l(K.PROGRESS,e,new Uint8Array)):n.progressAt>n.reportedAt&&
t-n.reportedAt>=Qi&&(n.reportedAt=t,this.#l(K.PROGRESS,e,n.bitmap)):n.inflating||this.#r(n)}forget(t){this.#t.delete(t),this.#e.add(t),this.#e.size>ts&&this.#e.
delete(this.#e.values().next().value)}#r({label:[t,e,n],data:i}){this.forget(e),this.#l(K.DONE,e,e),this.session.handlers.emit(t===it.SNAPSHOT?"snapshot":"block",
{id:e,topic:n,data:i})}#l(...t){this.session.channel(kt).send(y(t))}};var Gn=32,Yn=1024,es=128*1024,ns=5,pe=class{constructor(t,e){this.session=t;this.chunkBytes=e}session;chunkBytes;#t=new Map;#e=0;#n=0;add(t,e){if(!(t instanceof
Uint8Array)||!t.length)throw new m("an upload is a Uint8Array, and not empty");if(typeof e!="string"||e.length>Gn)throw new m(`a topic is a string of at most ${Gn}\
 characters`);if(I(t.length,this.session.limits,"reliable_to_server_bytes"),this.#t.size>=Yn)throw new W(`${Yn} uploads are waiting, which is the limit`);let n=[
it.UPLOAD,++this.#e,e,0,t.length];return new Promise((i,s)=>{let o={chunks:[],cursor:0,resolve:i,reject:s};this.#t.set(n[1],o),this.#i(n,new Uint8Array(t)).then(
a=>Object.assign(o,{chunks:a}),a=>this.#t.delete(n[1])&&s(a))})}async#i(t,e){let n=[];for(let i=0;i<e.length;i+=this.chunkBytes){let s=y([t,n.length,await Hn(e.
subarray(i,i+this.chunkBytes))]);I(s.length,this.session.limits,"reliable_to_server_bytes"),n.push(s)}return n}update(){let[t]=this.#t.values(),e=this.session.channel(
ue);if(!(!t||!e.flushed)){t.cursor===t.chunks.length&&this.session.now-this.#n>=ns&&(t.cursor=0);for(let n=0;n<es&&t.cursor<t.chunks.length;t.cursor++)e.send(t.
chunks[t.cursor]),n+=t.chunks[t.cursor].length,this.#n=this.session.now}}onDone(t,e){e===null?this.#t.get(t)?.reject(new V("the server refused the upload")):this.#t.
get(t)?.resolve(e),this.#t.delete(t)}failAll(t){for(let e of this.#t.values())e.reject(new L(t));this.#t.clear()}};var fe=class{outbox;#t;constructor(t,e){this.#t=new me(t,e),this.outbox=new pe(t,e),t.routes.set(ue,n=>{n.length&&this.#t.add(M(n))}),t.routes.set(kt,n=>{let[i,
s,o]=M(n);i===K.DONE&&this.outbox.onDone(s,o),i===K.CANCEL&&this.#t.forget(s),i===K.OFFER&&(t.channel(kt).send(y([K.HELLO,!1])),t.channel(kt).send(y([K.NO_SOCKET])))})}update(){
this.#t.update(),this.outbox.update()}};var It=64,is=1,Vn=4,ss=1,rs=512,ye=class{constructor(t){this.tickS=t}tickS;#t=[];#e=0;#n=0;#i=0;at(t){let e=this.#t.length-1;for(;e>=0&&this.#t[e][0]>t;)e--;return(this.#t[e]?.[1]??
0)/It}note(t,e){let n=Math.max(Math.round(e*It),0);this.#e=t,!(Math.abs(n-(this.#t.at(-1)?.[1]??1/0))<=is)&&(C(this.#t,[t,n],rs),this.#i=Vn)}poll(t){t||(this.#i=
Vn);let e=this.#i||(this.#e-this.#n)*this.tickS>=ss;if(!(!t||!e||this.#e===this.#n))return this.#n=this.#e,this.#i=Math.max(this.#i-1,0),this.#t.at(-1)}};var os=32;function on({fields:r},t){return Object.fromEntries(r.map(e=>[e.name,e.press?e.default():t[e.name]]))}var be=class{constructor(t,e,n){this.inputs=t;this.
depth=e;this.directory=n}inputs;depth;directory;activeTick=0;confirmedTick=0;#t=null;#e={};#n=null;#i=[];#s=new Map;#o=new Map;#r=0;get held(){return this.#t&&Object.
freeze({...this.#t.controls})}set(t,e,n,i=mt){let s=({fields:c})=>Object.keys(t??{}).every(h=>c.some(d=>d.name===h)),o=e&&s(e)?e:this.inputs.find(s)??e??this.inputs[0];
if(t&&!o)throw new m("this game takes no controls, since no actor has a simulate method");let a=t&&o.check(t,[0,i]);(!a||o.name!==this.#t?.kind.name)&&(this.#e=
{}),this.#t=a&&{kind:o,controls:a};let l=!1;for(let c of a?o.fields.filter(({press:h})=>h):[])!a||w(a[c.name],c.default())||(this.#e[c.name]=a[c.name],a[c.name]=
c.default(),l=!0);(l||!Object.keys(this.#e).length||this.#n?.viewed===n)&&(this.#n={held:this.#t,viewed:n})}sample(t,e,n){let{held:i,viewed:s}=this.#n??{held:this.#t,
viewed:n},o=this.#e;if(this.#e={},this.#n=null,!e)return;let a=i?.kind.name===e.name?i.controls:null,l=e.toWire(a?{...a,...o}:e.zero()),c=e.fromWire(l,this.directory),
h=Math.max(Math.round((t-s)*It),0);this.#i.unshift({tick:t,kind:e,controls:c,wire:l,lag:h,pressed:!!a&&Object.keys(o).length>0}),this.#i.splice(this.depth),w(l,
e.toWire(e.zero()))||(this.activeTick=t)}defer(t,e,n){let s=[...this.#i.filter(({tick:l})=>t<=l&&l<Math.min(e,t+n)).map(l=>[l.tick,l]),...this.#s],o=new Map;this.#s=
new Map,this.#o.clear();let a=0;for(let[l,c]of s.filter(([h])=>h>=t).sort(([h],[d])=>h-d)){for(a=Math.max(l-t+e,a+1);this.#l(a);)a++;o.set(l,a),this.#s.set(a,c)}
return o}bridge(t,e){let n=this.#i[0];if(!n||!this.#s.size)return;let i={...n,controls:on(n.kind,n.controls)},s=Math.max(...this.#s.keys());for(let o=s+1;o<=Math.
min(t,s+e);o++)this.#o.set(o,i)}#l(t){return this.#i.find(n=>n.tick===t)??this.#s.get(t)??this.#o.get(t)}repeat(){this.#i.length&&(this.#r=Math.min(this.#r,this.#i[0].
tick-1))}at(t,e){let n=this.#l(t);return n?.kind.name===e.name?n.controls:e.fromWire(e.toWire(e.zero()),ut)}lagAt(t){let e=this.#l(t);return e?e.lag/It:null}cut(){
this.#i.length=0,this.#s.clear(),this.#o.clear(),this.#n=null,this.#e={}}encode(t,e,n){let i=this.#i[0];if(!i||i.tick===this.#r)return null;let s=this.#r-t;if(this.#r=
i.tick,n&&this.confirmedTick>this.activeTick)return null;let o=[],a;for(let{tick:l,kind:c,wire:h,lag:d,pressed:u}of this.#i){let f=l>s;if(c.name!==i.kind.name||
o.length===3*os||!f&&l<=Math.max(this.confirmedTick,i.tick-e))break;!f&&!u||(o.push(i.tick-l,d,w(h,a)?null:h),a=h)}return y([0,this.inputs.findIndex(({name:l})=>l===
i.kind.name),i.tick,o])}};var we=class{constructor(t,e){this.picture=t;this.tickS=e}picture;tickS;#t=new Map;#e=0;#n;onMap(t,e){this.#t.clear(),this.#e=e,this.#n=void 0;for(let n of t){let{
smooth:i,fields:s}=n.layout,o=i.length||s.some(({name:l})=>l==="position"),a=n.held?i.map(l=>this.picture.value(n,l)):void 0;o&&this.#t.set(n,{teleports:n.link.
teleports,pose:a})}}value(t,e){return this.#t.get(t)?.pose?.[t.layout.smooth.indexOf(e)]}without(t){return this.#t.size?new Set([...t].filter(e=>!this.#t.has(e))):
t}release(t,e){e>this.#e&&(this.#n??=e+2/this.tickS),e>(this.#n??1/0)&&this.#t.clear();for(let[n,i]of this.#t){if(n.link.teleports===i.teleports)continue;i.due??=
n.history.newest.tick+n.link.interval-1;let s=n.layout.smooth.every(({predicted:o})=>n.held&&o);(t>=i.due||s)&&this.#t.delete(n)}}};var ge=class{#t=new WeakMap;toTell(t,e,n){let i=this.#t.get(t)??[];if(!n){let o=i.filter(({tick:a})=>a>t.base);return this.#t.set(t,e===t.fields?o:[...o,{tick:t.
last,old:e}]),t.fields}let s={...t.fields};for(let o of Object.keys(s))i.some(a=>w(a.old[o],s[o]))&&(s[o]=e[o]);return s}};var as=5,ls=6,cs=1,ke=class{constructor(t,e){this.smoothing=t;this.handlers=e}smoothing;handlers;drawn=new Set;cutTick=-1/0;#t=[];#e=new Map;#n=new WeakMap;#i=new Map;#s=new WeakMap;#o=new WeakMap;#r=new WeakMap;#l=new WeakMap;#a=new WeakMap;#c=new ge;shownAhead=new Map;arrive(t){
let e=this.#p(t,t.history.newest?.tick??0);this.#f(t,Math.max(e,this.#i.get(t.id)??0),n=>{let i=this.smoothing.viewTick+ls;i>n&&this.#d(t)?this.#e.set(t,{until:i,
plans:[]}):this.drawn.add(t)}),this.#h(t)||this.whenDrawn(t,0,"spawned",[t.actor]),this.handlers.emit("spawned",t.actor)}#h(t){let e=this.#l.get(t);return this.#l.
delete(t),!e||e.due!==this.#n.get(t)?!1:(e.isTakenBack=!0,e.isImpact&&this.#r.delete(t),!0)}#d(t){let{history:e,layout:n}=t;return!t.alive||t.held||!n.smooth.length||
this.isEnding(t)?!1:e.versions.length===1&&e.newest.tick===e.newest.heldUntil}isEnding(t){return this.#s.has(t)}depart(t,e,n,i){let{id:s}=t,o=this.#f(t,this.#p(
t,e),()=>{this.drawn.delete(t),this.#i.get(s)===o&&this.#i.delete(s)});this.#i.set(s,o),this.#u(t,o),n&&this.#m(t,i)}expectEnd(t,e){t.held||this.#u(t,this.#p(t,
e))}#u(t,e){this.#s.set(t,Math.min(e,this.#s.get(t)??e))}leave(t){this.#f(t,this.smoothing.viewTick,()=>this.drawn.delete(t)),this.#m(t,!0)}finish(t){let{smoothing:e}=this,
{entity:n}=t,i=e.finish(t,this.drawn.has(n)),s=e.closer(n);this.#f(n,e.viewTick+i,()=>{this.drawn.delete(n),s()}),this.#m(n,t.endedAt>=0)}#m(t,e){let n={due:0,isImpact:e&&
this.#y(this.#r,t),isTakenBack:!1};this.#l.set(t,n),n.due=this.#f(t,this.#p(t,0),()=>{this.#l.get(t)===n&&this.#l.delete(t),n.isTakenBack||this.handlers.emit(at(
"despawned"),t.actor,n.isImpact)}),this.handlers.emit("despawned",t.actor,e&&this.#y(this.#o,t))}#y(t,e){let{viewTick:n,tickS:i}=this.smoothing,s=(n-(t.get(e)??
-1/0))*i>cs;return s&&t.set(e,n),s}value(t,e){let n=this.#s.get(t);return!t.alive&&!this.drawn.has(t)&&(t.held||n!==void 0)?void 0:this.smoothing.value(t,e,this.
smoothing.viewTick,n)}leaveTimeline(t,e=0){t.alive&&this.drawn.has(t)&&this.smoothing.leaveTimeline(t,e)}whenDrawn(t,e,n,i,s={}){this.handlers.has(at(n))&&this.#f(
t,this.#p(t,e),()=>{let o=t?.values??{},a=Object.fromEntries(Object.keys(s).map(l=>[l,o[l]]));Object.assign(o,s),this.handlers.emit(at(n),...i),Object.assign(o,
a)})}#p(t,e){let{viewTick:n,tickS:i}=this.smoothing;if(t?.held)return n;let s=Math.min(e,n+as/i);if(!t?.layout.smooth.length||!e)return s;let o=t.link.interval-
1;return e<=t.history.newest.tick+o?s+o:s}#f(t,e,n){let i=Math.max(e,this.smoothing.viewTick,(t&&this.#n.get(t))??0);t&&this.#n.set(t,i);let[s,o]=[0,this.#t.length];
for(;s<o;){let a=s+o>>1;this.#t[a].due<=i?s=a+1:o=a}return this.#t.splice(s,0,{due:i,entity:t,act:n}),i}advance(t){let{tracks:e,viewTick:n,choices:i}=this.smoothing;
for(let[s,o]of e)this.tellChanges(s,this.#c.toTell(o,this.#a.get(s)??o.fields,t));for(let[s,o]of this.shownAhead)s.alive&&Math.max(s.history.newest.tick,n)<o||(this.
shownAhead.delete(s),s.alive&&this.tellChanges(s,s.confirmed,o));this.run(i.interpolating?Math.max(n,this.cutTick):1/0)}run(t){for(;this.#t[0]?.due<=t;)this.#b(
this.#t.shift(),t);for(let[e,n]of[...this.#e])if(!(n.until>t&&this.#d(e))){this.#e.delete(e),this.drawn.add(e);for(let i of n.plans)this.#b(i,t)}}#b(t,e){let n=t.
entity&&this.#e.get(t.entity);n?n.plans.push(t):t.act(e)}follow({entity:t,fields:e}){this.shownAhead.delete(t)||this.#a.set(t,e)}tellChanges(t,e,n=0){let i=this.#a.
get(t)??e;this.#a.set(t,e);for(let{name:s,kind:o}of i===e?[]:t.layout.predicted){if(w(i[s],e[s]))continue;let a={[s]:o.check(e[s])};for(let l of t.layout.lineage)
this.whenDrawn(t,n,_t(l,s),[t.actor,i[s]],a)}}};var ve=class{constructor(t,e,n,i,s,o){this.controller=t;this.spawns=e;this.removals=n;this.stallTicks=i;this.mostTicks=s;this.tickS=o}controller;spawns;removals;stallTicks;mostTicks;tickS;isOn=!1;heardAt=0;lastRun=0;length=0;#t=0;#e=0;follow({
paused:t,worldTick:e,networkTick:n},i){let s=this.isOn,o=n-e-this.#t;return t?this.lastRun=e+this.#t-this.stallTicks:o>0&&(this.#t+=o,this.length=o,this.#e=this.#n(
n-o,n),this.controller.bridge(i,Math.floor(.25/this.tickS))),this.isOn=t||i<this.#e,this.isOn&&!s&&(this.heardAt=i),this.isOn!==s}#n(t,e){let n=Math.min(Math.max(
t-1-this.controller.confirmedTick,0),this.stallTicks),i=this.controller.defer(t-n,e,this.mostTicks),s=Math.max(0,...i.values()),o=(a,l)=>{let c=t-this.stallTicks<=
l&&l<e?l-t+e:l,h=a?.entity.isDriven&&i.get(l)||c;return l<t+this.mostTicks&&(s=Math.max(s,h)),h};for(let a of this.spawns.waiting)a.born=o(a.spawner,a.born);for(let a of this.
spawns.tracks.all.values())a.endedAt=o(null,a.endedAt);return this.removals.move(o),s}};var Ee=class{constructor(t){this.picture=t}picture;ticks=new Map;#t=new WeakMap;#e=new Set;add(t,e,n){this.ticks.set(t,e),this.#t.set(t,n),t.alive=!1}adopt({entity:t,
endedAt:e}){this.add(t,e),this.#e.add(t)}doubt(t,e){for(let[n,i]of this.ticks)this.#t.get(n)!==t||i>e||this.picture.isEnding(n)||t.agrees(e,t.effectsOf(i))||this.#n(
n)}undo(t){for(let[e,n]of this.ticks)n>t&&this.#n(e)}settle(t){for(let[e,n]of this.ticks)this.picture.isEnding(e)||(n<=t||e.history.newest.tick>=n+3)&&this.#n(e);
this.announce()}heed(t){for(let[e,n]of this.ticks)t(this.#t.get(e),n)&&!this.picture.isEnding(e)&&this.#n(e);this.announce()}move(t){for(let[e,n]of this.ticks)this.
ticks.set(e,t(this.#t.get(e),n))}cancel(t){this.ticks.has(t)&&(this.#n(t),this.announce())}forget(t){this.ticks.delete(t),this.#e.delete(t)}#n(t){this.ticks.delete(
t),t.alive=!0}announce(){for(let t of this.#e)this.ticks.has(t)||(this.#e.delete(t),this.picture.arrive(t));for(let t of this.ticks.keys())this.#e.has(t)||(this.#e.
add(t),this.picture.leave(t))}};var Lt=[];for(let r=2;Lt.length<64;r++)Lt.every(t=>r%t)&&Lt.push(r);var Xn=r=>r%1*2**32|0,hs=Lt.slice(0,8).map(r=>Xn(Math.sqrt(r))),ds=Lt.map(r=>Xn(Math.cbrt(r))),
H=(r,t)=>r>>>t|r<<32-t;function vt(r){let t=new Uint8Array(64*Math.ceil((r.length+9)/64)),e=new DataView(t.buffer);t.set(r),t[r.length]=128,e.setUint32(t.length-
4,8*r.length);let n=hs;for(let i=0;i<t.length;i+=64)n=us(n,e,i);for(let[i,s]of n.entries())e.setInt32(4*i,s);return new DataView(t.buffer,0,32)}function us(r,t,e){
let n=new Int32Array(64),[i,s,o,a,l,c,h,d]=r;for(let u=0;u<64;u++){if(u<16)n[u]=t.getInt32(e+4*u);else{let[g,T]=[n[u-15],n[u-2]],Q=(H(g,7)^H(g,18)^g>>>3)+(H(T,17)^
H(T,19)^T>>>10);n[u]=n[u-16]+n[u-7]+Q}let f=d+(H(l,6)^H(l,11)^H(l,25))+(l&c^~l&h)+ds[u]+n[u],b=(H(i,2)^H(i,13)^H(i,22))+(i&s^i&o^s&o);[d,h,c,l,a,o,s,i]=[h,c,l,a+
f|0,o,s,i,f+b|0]}return[i,s,o,a,l,c,h,d].map((u,f)=>u+r[f]|0)}var J={SIMULATE:0,STEP:1},qn={ROLL:0,OFFSPRING:1};function Jn(r){let t=new DataView(new ArrayBuffer(8*r.length));for(let[e,n]of r.entries())t.setBigInt64(8*e,BigInt(
n),!0);return Number(vt(new Uint8Array(t.buffer)).getBigUint64(0,!0)>>11n)}var an=(...r)=>Jn(r)||1,Se=class{constructor(t,e,n,i){this.track=t;this.tick=e;this.worldTick=
n;this.phase=i}track;tick;worldTick;phase;#t=0;#e;get#n(){return[this.track.entity.seed,this.worldTick,this.phase]}random(){return this.track.entity.seed?Jn([...this.#n,
qn.ROLL,++this.#t])/2**53:Math.random()}legacy(t){this.#e??=new Map;let e=(this.#e.get(t)??0)+1;return this.#e.set(t,e),an(...this.#n,qn.OFFSPRING,t.number,e)}};var Ae=class{constructor(t){this.tickS=t}tickS;#t=new WeakMap;add(t,e){e<=0||!t.code.step||t.entity.layout.controls||this.#t.set(t,{ticks:e,until:t.last+Math.ceil(
1/this.tickS)+4*e})}of(t){return this.#t.get(t)?.ticks??0}ease(t,e,n){let i=this.#t.get(t);!i||!t.entity.alive||(i.ticks=n?0:Math.min(i.ticks,Math.floor(Math.max(
i.until-e,0)/4)))}};var ms={owner:x.OWNER,everyone:x.EVERYONE,nobody:x.NOBODY};function ps({layout:r,link:t},e){let n=r.controls?x.NOBODY:e?.step&&!t.ownerId?x.EVERYONE:x.OWNER,i=e?.
predictedBy?ms[e.predictedBy]:n;return!r.predicted.length||i===x.OWNER&&!t.ownerId?x.NOBODY:i}function Qn(r,t){let e=r.map(t);return r[e.indexOf(Math.min(...e))]}
var Te=class{constructor(t,e,n){this.population=t;this.tracks=e;this.stepper=n;this.lateness=new Ae(e.picture.smoothing.tickS),e.onStop=i=>this.#l(i)}population;tracks;stepper;waiting=new Set;#t=new Set;lateness;#e=new Map;#n=new Set;#i=0;spawn(t,e,n,i,s){
let o=new wt(0,e,t.tick,this.population.around);Object.assign(o.values,n),Object.assign(o,{alive:!1,parentId:s,link:{...o.link,ownerId:i}});let a=this.tracks.choices.
codebook.of(e),[l,c]=[ps(o,a),t.legacy(e)],h=t.track.born===t.tick&&t.track.spawner||t.track;if(!(t.track.entity.seed&&t.tick>Math.max(h.base,h.claimed))||!fs(o,
a,l,h.entity,t.phase))return o;let u=this.#o(o,h,t.tick)??this.#s(o,a??{}),{entity:f}=u;return f.alive=!0,f.seed=l===x.NOBODY?0:an(c,l===x.OWNER?i:0),u.spawner=
h,this.stepper.giveBirth(u,t.tick),f}#s(t,e){t.id=--this.#i;let n=this.tracks.add(t,e);return n.announced=null,this.waiting.add(n),n}#o({layout:t,values:e,link:n,
parentId:i},s,o){let a=[...this.#t].filter(c=>c.spawner===s&&c.entity.layout===t),l=Qn(a,({born:c})=>Math.abs(c-o));if(l)return this.#t.delete(l),Object.assign(
Object.assign(l.entity,{link:n,parentId:i}).values,e),l}undo(t){for(let e of this.waiting){let n=e.spawner;!this.tracks.has(n)||e.born<=Math.max(t,n.base,n.claimed)||
(this.#t.add(e),e.start=1/0,e.entity.alive=!1)}}dropUndone(){for(let t of this.#t)this.#a(t)}claim(t){for(let e of[0,1/0])for(let n of t)n.predicted??=this.#r(n,
e)}#r({id:t,layout:e,origin:n,history:i},s){if(!n)return;let o=u=>u?.entity.id===n.spawnerId,a=[...this.tracks.all.values()].find(o),l=n.tick-(a?this.lateness.of(
a):0);a&&(a.claimed=Math.max(a.claimed,l));let c=({born:u,entity:f})=>u!==l?1/0:ys(f,i.newest),h=u=>u.entity.layout===e&&u.born<=n.tick&&o(u.spawner),d=Qn([...this.
waiting].filter(h),c);if(!(!d||c(d)>s))return this.waiting.delete(d),this.tracks.rearrange(),this.#e.set(d,d.spawner),this.lateness.add(d,n.tick-d.born),d.spawner=
null,d.entity.id=t,d.entity}uprooted(t){for(let n of[...this.#e.keys(),...this.waiting]){let i=n.spawner??this.#e.get(n);i&&(t.has(i.entity)||this.#n.has(i))&&this.#n.
add(n)}this.#e.clear();let e=[...this.#n];for(let n of e)this.waiting.has(n)||this.#n.delete(n);return e.map(({entity:n})=>n)}#l(t){let{tick:e}=t.entity.history.
newest;for(let n of this.waiting)n.spawner===t&&n.born>e&&this.#a(n)}settle(t){for(let e of this.waiting)e.born<=t&&this.#a(e)}endAll(t){for(let e of this.waiting)
e.entity.alive=!1,e.begin(t),this.tracks.announce(e)}heed(t){for(let e of this.waiting)t(e.spawner,e.born)&&this.#a(e)}#a(t){this.waiting.delete(t),this.#t.delete(
t),this.tracks.forget(t.entity),t.entity.alive=!1,t.endedAt=-1,this.tracks.announce(t)}};function fs(r,t,e,n,i){return t?.predictedBy==="nobody"?!1:n.isDriven&&
i===J.SIMULATE||e===x.EVERYONE||e===x.OWNER&&r.isMine?!0:!(n.isPawn&&!n.isMine)&&!(t?.step&&r.layout.smooth.length)}function ys({layout:r,values:t,seed:e},{words:n,
objects:i}){return e&&e===n[r.exact+O.SEED]?0:r.fields.filter(({name:s,kind:o,first:a,size:l})=>o instanceof j?!w(o.toWords(t[s]),n.slice(a,a+l)):!w(o.toWire(t[s]),
i[a])).length}var xe=class{constructor(t,e,n,i,s){this.replica=t;this.tracks=e;this.stepper=n;this.stallTicks=i;this.spawns=new Te(t.population,e,n),this.removals=new Ee(e.picture),
this.pauses=new ve(n.controller,this.spawns,this.removals,i,s,n.tickS),e.onStart=o=>this.removals.cancel(o),e.onEndedEarly=o=>this.removals.adopt(o)}replica;tracks;stepper;stallTicks;tick=0;corrections=0;isInDoubt=!1;teleported=new Set;spawns;removals;pauses;#t=!1;get hasQuestion(){
return!this.pauses.isOn&&(this.spawns.waiting.size>0||this.removals.ticks.size>0||this.#t)}skipTo(t){this.tick=t;for(let e of this.tracks.all.values())e.entity.
alive||t!==e.last+1?e.begin(t):e.record(t)}advance(){this.pauses.isOn?this.skipTo(this.tick+1):this.stepper.run(++this.tick),this.#e()}despawn(t,e){let{entities:n}=this.
replica.population,i=this.tracks.all.get(t);if(!(!t.alive||!(i||n.get(t.id)===t))){i?(i.commit(),i.recordEnd(e)):this.removals.add(t,e,this.stepper.call?.track);
for(let s of n.values())s.parentId===t.id&&this.despawn(s,e);for(let s of this.spawns.waiting)s.entity.parentId===t.id&&this.despawn(s.entity,e)}}settle(t){this.
spawns.settle(t),this.removals.settle(t)}#e(){for(let t of this.tracks.all.values())this.tracks.announce(t);this.removals.announce()}correct(t){let{tracks:e,pauses:n}=this;
if(n.follow(this.replica.beat,this.tick))for(let[{id:s,isConcluded:o},a]of e.all)s>0&&!o&&e.news.add(a);if(n.isOn&&!this.replica.beat.paused)return;let i=new Map;
for(let s of e.news)(!n.isOn||s.entity.alive||s.endedAt<=n.lastRun)&&this.#i(s,i);if(t&&n.isOn?this.settle(Math.min(t.spawns,n.lastRun)):t&&this.#l(t,i),e.news.
clear(),i.size){for(let s of e.picture.smoothing.hide(()=>this.#a(i)))this.teleported.add(s);this.spawns.dropUndone(),this.#e()}for(let s of this.spawns.uprooted(
this.teleported))e.picture.smoothing.snap(s);this.teleported.clear(),!n.isOn&&(this.spawns.heed(this.#n),this.removals.heed(this.#n))}#n=(t,e)=>{let n=this.replica.
completeTick-(t?this.spawns.lateness.of(t):0);return!!t?.entity.isDriven&&e<=t.base&&t.base<=n||e<=n-3-this.stallTicks};#i(t,e){let{entity:n}=t;this.spawns.lateness.
ease(t,this.tick,this.pauses.isOn);let i=this.#o(t),s=t.agrees(i),o=s&&!n.relinked;if(n.relinked=!1,n.isDriven)!s&&t.first<=i&&t.first<t.last&&this.corrections++;else if(n.
isPawn){let a=this.#s(n);o&&=w(a,t.forwarded),t.forwarded=a}o?t.base=Math.max(t.base,i):e.set(t,i)}#s({layout:t,history:e}){let n=t.controls,i=e.newest.objects[t.
forwarded]??n.toWire(n.zero());return on(n,n.fromWire(i,this.replica.population.around.find))}#o(t){let{entity:e}=t;if(this.pauses.isOn)return this.tick;let{tick:n,
heldUntil:i}=e.history.newest,s=i<n+e.link.interval?n:i,o=e.exact(O.INPUT);return e.layout.controls?this.#r(this.stallTicks&&e.isPawn&&o>=s-2*this.stallTicks?o:
s):this.#r(s,o+this.spawns.lateness.of(t))}#r(t,e=0){let n=Math.max(t,this.replica.beat.networkTick-1)-e;return R(n,Math.max(this.tick-this.tracks.depth,0),this.
tick)}#l(t,e){this.settle(t.spawns),this.isInDoubt=this.spawns.waiting.size>0||this.removals.ticks.size>0,this.#t=!1;for(let[n,i]of this.tracks.all){if(n.isDriven||
n.id<0||this.tracks.news.has(i)||i.base>=t.heard||n.isConcluded)continue;let{interval:s}=n.link,{tick:o,heldUntil:a}=n.history.newest,l=!n.layout.smooth.length||
a>=o+s,c=this.spawns.lateness.of(i),h=(l?t.resting:t.moving)-s+1-c;l&&!n.alive&&(this.#t=this.isInDoubt=!0,this.#n(null,i.endedAt+c)&&(h=Math.max(h,i.endedAt))),
h>i.base&&h===this.#r(h)&&(i.agrees(h)?i.base=h:e.set(i,h)),this.isInDoubt||=l&&!i.agrees(Math.min(t.heard,this.tick))}}#a(t){let e=Math.min(...t.values());for(let[
n,i]of t)!this.pauses.isOn&&i<=this.replica.completeTick&&this.removals.doubt(n,i),n.accept(i);this.spawns.undo(e),this.removals.undo(e),this.stepper.goBack(e),
this.stepper.replaying=!0;for(let n=e+1;n<=this.tick;n++)this.stepper.run(n);this.stepper.replaying=!1;for(let n of t.keys())this.teleported.has(n.entity)&&(n.teleportedAt=
Math.max(n.teleportedAt,n.base))}};var ws=3,gs=2.5,Zn=1,Me=class{constructor(t,e){this.tickS=t;this.stallTicks=e}tickS;stallTicks;newest=-1;#t=[];#e=[];#n=0;arrived(t,e){C(this.#t,{readAt:t,tick:e},
4*Zn/this.tickS),this.newest=e}settled(t,e,{recovery:n,heardAt:i},s,o){let l=(n.loss?gs:1)*(n.rttS+4*n.jitterS)+ws*this.tickS;for(;this.#t[0]?.readAt<=t-l;)this.#n=
this.#t.splice(0,1)[0].tick;let c=Math.floor(e-(t-i)/this.tickS),h=Zn+l;for(this.#e.push({at:t,tick:c});this.#e[1]?.at<=t-h;)this.#e.shift();let d=Math.min(c-Math.
ceil(h/this.tickS),this.#e[0].tick)-this.stallTicks,u=s.isStreamBehind?d:Math.max(this.#n-this.stallTicks,d),f=s.population.waiting?d:Math.max(Math.min(u,o),d);
return{heard:Math.max(this.newest,c),resting:u,moving:d,spawns:f}}};var ks=.9995;function U(r,t,e){let{turn:n}=r.type,i=r.isRotation&&A(t,e)<0?-1:1,s=e.map((o,a)=>i*o-t[a]);return n?s.map(o=>o-Math.round(o/n)*n):s}function z(r,t,e,n){
let i=t.map((s,o)=>s+e[o]*n);return r.isRotation?ft(i):r.type.turn?i:i.map(s=>R(s,r.low,r.high))}function ln(r,t,e,n){let i=r.isRotation?A(t,e):1;if(Math.abs(i)>
ks)return z(r,t,U(r,t,e),n);let s=Math.acos(Math.abs(i)),[o,a]=[Math.sin((1-n)*s),Math.sin(n*s)*(i<0?-1:1)];return ft(t.map((l,c)=>l*o+e[c]*a))}function st(r,t,e){
let n=t.kind,{versions:i,newest:s}=r,{interval:o}=N(s),a=d=>n.components(d.words,t.first);function l(d,u,f){let b=d.heldUntil>d.tick?Math.max(d.heldUntil,u.tick-
o):d.tick;return b>=u.tick||N(d).teleports!==N(u).teleports?a(f<u.tick?d:u):ln(n,a(d),a(u),Math.max(f-b,0)/(u.tick-b))}let c=e-o+1,h=r.find(c);return h<0?a(i[0]):
h<i.length-1?l(i[h],i[h+1],c):a(s)}function ti(r,t,e){let{versions:n,newest:i}=r,{interval:s,teleports:o}=N(i),a=n.length-1;for(;a>0&&N(n[a-1]).teleports===o;)a--;
return st(r,t,a?Math.max(e,n[a].tick+s-1):e)}var rt=class{constructor(t,e,n=t.map(()=>0)){this.first=t;this.durationS=e;this.firstRate=n;this.#t=e}first;durationS;firstRate;#t;advance(t){return this.#t=Math.
max(this.#t-t,0),this.#t>0}#e(t,e){return this.first.map((n,i)=>n*t+this.firstRate[i]*e)}get offset(){let t=this.#t/this.durationS;return this.#e(t**3*(4-3*t),(this.
durationS-this.#t)*t**3)}get rate(){let t=this.#t/this.durationS;return this.#e(-12*(1-t)*t**2/this.durationS,t**2*(4*t-3))}};var Ct=class{constructor(t,e,n){this.isBounded=n;this.lag=new rt([t],e)}isBounded;lag;#t=new Map;hide(t,e,n){this.#t.set(t,{drawn:e,fade:new rt(n,this.lag.durationS)})}advance(t){
for(let{fade:e}of this.#t.values())e.advance(t);return this.lag.advance(t)}value(t,e){let n=this.#t.get(t);if(!n)return e;let i=t.kind;if(!this.isBounded||i.isRotation||
i.type.turn)return z(i,e,n.fade.offset,1);let s=U(i,e,n.drawn),o=A(n.fade.offset,s);return o>0?z(i,e,s,Math.min(o/A(s,s),1)):e}};var Re=class{constructor(t){this.fadeTicks=t}fadeTicks;#t=new WeakMap;value(t,e,n){let i=e.kind,{interval:s}=N(t.newest),{teleports:o}=N(t.versions[Math.max(t.find(
n-s+1),0)]),a=st(t,e,n),l={at:n,sample:a,teleports:o,interval:s,offset:a.map(()=>0),fadedAt:0},c=this.#t.get(t)??new Map,h=c.get(e);if(this.#t.set(t,c.set(e,l)),
h?.teleports!==o||n<h.at)return a;let d=h.interval===s?st(t,e,h.at):h.sample;w(d,h.sample)||(h.offset=U(i,d,this.#e(i,h)),Object.assign(h,{sample:d,fadedAt:h.at+
this.fadeTicks}));let u=i.isRotation&&A(a,h.sample)<0?-1:1;return Object.assign(l,{offset:h.offset.map(f=>u*f),fadedAt:h.fadedAt}),this.#e(i,l)}#e(t,{at:e,sample:n,
offset:i,fadedAt:s}){return s>e?z(t,n,i,((s-e)/this.fadeTicks)**2):n}};var vs=2,Oe=class{constructor(t,e,n,i){this.beganAt=n;let s=0;for(let[o,a]of e){let l=o.kind,[c,h,d]=[2,1,0].map(T=>t.drawn(o,1,Math.max(t.endedAt-T,t.first))),
u=U(l,a,d);if(this.#t.set(o,{start:a,way:u}),l.isRotation||l.type.turn)continue;let[f,b]=[U(l,c,h),U(l,h,d)],g=A(b,b)>A(f,f)?b:f;A(g,g)&&(s=Math.max(s,A(u,g)/A(
g,g)/vs))}this.ticks=Math.min(s,i)}beganAt;ticks;#t=new Map;value(t,e){let n=this.#t.get(t),i=R((e-this.beganAt)/this.ticks,0,1);return n&&z(t.kind,n.start,n.way,
i)}};var Nt=.2,Es=3,Ss=.25,Pe=class{constructor(t,e){this.choices=t;this.tickS=e;this.#i=new Re(Nt/e)}choices;tickS;viewTick=0;share=0;tracks=new Map;#t=new Map;#e=new Map;#n=new Map;#i;#s=new Map;value(t,e,n=this.
viewTick,i=1/0){let s=this.#n.get(t)?.value(e,this.viewTick);if(s)return s;let o=this.#r(t,e,n,i),a=this.#t.get(t)?.get(e),l=o&&a?z(e.kind,o,a.offset,1):o;return l&&
(this.#e.get(t)?.value(e,l)??l)}#o(t,e){let{entity:n}=t,i=this.#e.get(n)?.lag.offset[0];if(!i)return t.drawn(e,this.share);let s=t.last-1+this.share-i;return s<
t.first?st(n.history,e,s+n.link.interval-1):t.drawn(e,s%1,Math.floor(s)+1)}#r(t,e,n,i=1/0){if(t.held&&e.predicted){let o=this.tracks.get(t);return o&&this.#o(o,
e)}if(!this.choices.interpolating||!t.history.newest)return;let s=!t.alive&&n>=i;return n===this.viewTick&&!s?this.#i.value(t.history,e,n):st(t.history,e,Math.min(
n,i))}#l(t,e=this.viewTick){return t.layout.smooth.map(n=>this.#r(t,n,e))}#a(t,e){return this.#l(t).flatMap((n,i)=>{let[s,o]=[t.layout.smooth[i],e[i]];return n&&
o&&!w(n,o)?[[s,U(s.kind,n,o)]]:[]})}hide(t){let e=[],n=[...this.tracks].map(([i,s])=>[s,s.teleportedAt,this.#l(i)]);t();for(let[{entity:i,teleportedAt:s},o,a]of n)
for(let[l,c]of this.#a(i,a)){if(s!==o){this.snap(i),e.push(i);break}let h=this.#t.get(i)??new Map,d=h.get(l),u=d?.offset.map((f,b)=>f+c[b])??c;this.#t.set(i,h.set(
l,new rt(u,Nt,d?.rate)))}return e}snap(t){for(let e of[this.#t,this.#e,this.#s,this.#n])e.delete(t)}finish(t,e){let{entity:n,endedAt:i}=t,s=Math.max(i-t.last+1-
this.share,0);if(i<t.first||!e)return s;let o=n.layout.smooth.flatMap(l=>{let c=l.predicted&&this.value(n,l);return c?[[l,c]]:[]}),a=new Oe(t,o,this.viewTick,Nt/
this.tickS);return a.ticks<=s+Ss?s:(this.#n.set(n,a),a.ticks)}closer(t){let e=this.#n.get(t);return()=>{let n=this.#n.get(t);if(n&&n!==e||(this.snap(t),!n||!t.alive))
return;let i=t.layout.smooth.map(s=>n.value(s,this.viewTick));this.#c(t,i,new Ct(0,Nt,!1))}}leaveTimeline(t,e){if(this.#s.has(t))return;let n=t.layout.smooth.map(
i=>this.value(t,i,this.viewTick+e));this.#s.set(t,{pose:n,shiftTicks:e})}enterTimelines(t){for(let[e,{pose:n,shiftTicks:i}]of this.#s){let s=Math.max(Es*(Math.abs(
i)||t)*this.tickS,Nt);this.snap(e);let o=!i&&this.choices.interpolating?this.tracks.get(e):void 0,a=o?o.last-1+this.share-this.viewTick+e.link.interval-1:0;this.#c(
e,n,new Ct(Math.max(a,0),s,!i))}}#c(t,e,n){this.#e.set(t,n);for(let[i,s]of this.#a(t,e))n.hide(i,e[t.layout.smooth.indexOf(i)],s)}fade(t){for(let[e,n]of this.#e)
n.advance(t)||this.#e.delete(e);for(let[e,n]of this.#t){for(let[i,s]of n)s.advance(t)||n.delete(i);n.size||this.#t.delete(e)}}};var _e=class{constructor(t,e){this.predictor=t;this.lags=e}predictor;lags;#t=null;#e(t){let{call:e}=this.predictor.stepper;if(!e)throw new m(`${t} is for a simu\
late or step function; elsewhere only the server does that`);return e}read(t,e){let{stepper:n}=this.predictor,{kind:i,name:s}=e;if(this.#t!==null&&e.smooth&&t.id>
0&&!t.isMeantToBePredicted&&!t.isDriven)return i.join(ti(t.history,e,this.#t));if(!n.call)return t.values[s];if(t.held&&e.predicted)n.touch(t);else if(e.predicted||
i instanceof $)return i.check(t.values[s]);return t.values[s]}write(t,e,n){let{stepper:i}=this.predictor;i.call&&!(t.held&&e.predicted)||(i.call&&i.touch(t),t.values[e.
name]=n)}spawn(t,e,n,i){let s=new pt(t.name,t.fields).check(e);return this.predictor.spawns.spawn(this.#e("world.spawn"),t,s,n,i)}despawn(t){this.predictor.despawn(
t,this.#e("world.despawn").tick)}teleport(t){let{tick:e}=this.#e("teleport"),{tracks:n,stepper:i}=this.predictor,s=n.all.get(t);!s||e<=s.base||(s.teleportedAt=e,
i.replaying||n.picture.smoothing.snap(t))}rewind(t,e,n){let{stepper:i,tracks:s,replica:o}=this.predictor,{call:a,controller:l,tickS:c}=i,h=this.#t;if(a){let f=this.
lags.at(a.tick)-this.predictor.spawns.lateness.of(a.track),b=(t&&a.phase===J.SIMULATE?l.lagAt(a.tick):null)??f;e=a.tick-Math.min(b,s.choices.maxRewindS/c)}let d=o.
beat.networkTick-1,u=a?.phase===J.STEP&&e<d;this.#t=u?e-this.predictor.pauses.length:Math.max(e,d);try{return n()}finally{this.#t=h}}};var Ie=class{constructor(t,e,n,i,s){this.replica=t;this.tracks=e;this.controller=n;this.tickS=i;this.stepsWithInput=s}replica;tracks;controller;tickS;stepsWithInput;call=null;replaying=!1;#t=-1;#e=new Set;touch(t){
let e=this.tracks.all.get(t);e&&this.#e.add(e)}giveBirth(t,e){t.commit(),t.begin(e-1),t.firstStep=e+ +(t.entity.layout.number<=this.#t),Object.assign(t,{born:e,
isNewborn:!0,teleportedAt:-1})}goBack(t){for(let e of this.tracks.all.values())e.start!==1/0&&(e.start=Math.max(t,e.first),e.born>t&&(e.base=Math.max(e.base,e.born)),
e.teleportedAt>Math.max(e.start,e.base)&&(e.teleportedAt=-1),e.load(e.born?t:e.start))}run(t){let{tracks:e}=this,n=i=>i.start<t&&i.firstStep<=t&&i.entity.alive;
this.#t=-1;for(let i of e.order.pawns)n(i)&&this.#n(i,t),n(i)&&this.stepsWithInput&&i.code.step&&this.#i(i,t);for(let i of this.replica.population.catalog.layouts){
this.#t=i.number;for(let s of e.order.stepping.get(i)??[])n(s)&&!(this.stepsWithInput&&s.entity.isPawn)&&this.#i(s,t)}for(let i of e.all.values())i.start>t||(t<=
i.base?i.load(t):(i.recordBirth(t),i.record(t)))}#n(t,e){let{entity:n,code:i,forwarded:s}=t,o=n.layout.controls,a=n.isMine?this.controller.at(e,o):s??o.zero();this.#s(
t,e,J.SIMULATE,()=>i.simulate?.(n.actor,a,this.tickS,this.replaying))}#i(t,e){t.recordBirth(e),this.#s(t,e,J.STEP,()=>t.code.step?.(t.entity.actor,this.tickS,this.
replaying))}#s(t,e,n,i){this.call=new Se(t,e,this.replica.worldTickAt(e),n),this.#e.add(t);try{i(),this.call=null;for(let s of this.#e)s.commit()}catch(s){this.
call=null;for(let o of this.#e)o.undo();this.replaying||this.replica.handlers.report(s)}this.#e.clear()}};var Ne=.15,As=.04,Ts=.5,xs=40,ei=8,Ms=.75,Rs=.25,ni=2,Os=.05,Ps=1.5,ii=.3,_s=300,si=5,Is=3,Ls=.2,Dt=class{constructor(t,e){this.tickS=t;this.leapS=e}tickS;leapS;offset=0;tick=0;#t=null;advance(t,e){
let n=(e-this.offset)*this.tickS;if(this.#t===null||n>this.leapS)this.offset=e;else{let i=(t-this.#t)*(Math.abs(n)>Ne?Ts:As);this.offset+=R(e-this.offset,-i,i)}
this.#t=t,this.tick=Math.max(this.tick,t+this.offset)}},Le=class{constructor(t){this.tickS=t}tickS;#t=[];#e=null;report(t){C(this.#t,t,xs);let e=this.#t.slice(-ei);
Math.max(...e)<(this.#e??0)-Ne/this.tickS&&(this.#t=e),this.#e=Y(this.#t).at(this.#t.length>ei?-2:-1)??t}target(t,e){let n=t/2/this.tickS,i=this.#e??n+2*e/this.
tickS+1;return R(i,n,n+Math.max(Rs/this.tickS,2))+Ms}},Ce=class{constructor(t){this.tickS=t}tickS;#t=[];#e=[];#n=[];#i=0;#s=0;#o=-1/0;arrived(t,e){this.#o=t,C(this.#t,
t-e,Math.max(ni/this.tickS,16));let n=Y(this.#t),i=n[n.length>>1],o=n[n.length-1-Math.floor(n.length*Os)]+this.#r(e);this.#s=Math.min(o,i+ii/this.tickS)+Ps}#r(t){
C(this.#e,t-this.#i,si),this.#i=t;let e=this.#e.length>>1,[n,i]=[this.#e[e],Y(this.#e)[e]],o=i>0&&2*this.#e.filter(c=>c===i).length>si?i:1,a=Math.floor((n-1)/o);
n>=o&&a<=Is&&C(this.#n,a,_s);let l=this.#n.filter(c=>c>0);return 3*l.length>this.#n.length?0:Math.min((Y(l).at(-2)??0)*o,Ls/this.tickS)}target(t,e,n){return(t-this.#o)*
this.tickS<=ni?this.#s:(e/2+Math.min(2*n,ii))/this.tickS+2}};var Cs=1e-9,De=class{constructor(t,e,n){this.entity=t;this.code=e;this.depth=n;this.#e=this.#n(t.values),t.held=!0,this.undo()}entity;code;depth;first=0;last=0;base=0;start=0;forwarded=null;born=0;firstStep=0;isNewborn=!1;spawner=null;claimed=0;announced=!0;endedAt=-1;teleportedAt=-1;#t=new Map;#e;#n(t){
return Object.fromEntries(this.entity.layout.predicted.map(({name:e,kind:n})=>[e,n.check(t[e])]))}commit(){this.#e=this.#n(this.entity.values),this.undo()}undo(){
Object.assign(this.entity.values,this.#n(this.#e))}get fields(){return this.#e}begin(t){this.#t.clear(),this.first=this.last=this.base=this.start=t,this.endedAt=
-1,this.record(t)}record(t){let{alive:e}=this.entity;if(t>this.last)for(this.last=t;this.first<t-this.depth-1;)this.#t.delete(this.first++);let n=e?void 0:this.#t.
get(t===this.endedAt?t:t-1);this.#t.set(t,{fields:n?.fields??this.#e,alive:e})}recordBirth(t){this.isNewborn&&this.#t.set(t-1,{fields:this.#e,alive:!1}),this.isNewborn=
!1}recordEnd(t){this.recordBirth(t),t>this.base&&this.record(t),this.endedAt=t,this.entity.alive=!1}#i(t){let e=t>=this.first?this.#t.get(t):void 0;return e?.alive?
e:void 0}load(t){let e=this.#i(t);this.entity.alive=e!==void 0,this.#e=e?.fields??this.#e,this.undo()}#s({number:t}){return!this.entity.isMine&&this.entity.history.
newest.hidden[t]}agrees(t,e=this.entity.layout.predicted){let{confirmed:n}=this.entity,i=this.#i(t)?.fields;return i!==void 0&&e.every(s=>{let{name:o,kind:a}=s;
return this.#s(s)?!0:a instanceof $?cn(a.split(i[o]),a.split(n[o])):cn(a.toWire(i[o]),a.toWire(n[o]))})}effectsOf(t){let[e,n]=[t-1,t].map(i=>this.#i(i)?.fields);
return this.entity.layout.predicted.filter(({name:i,smooth:s})=>!s&&!w(e?.[i],n?.[i]))}accept(t){let e=this.#i(t)?.fields,n=this.#n(this.entity.confirmed);for(let i of this.
entity.layout.predicted)e&&this.#s(i)&&(n[i.name]=e[i.name]);if(!e||t===this.last){for(;this.first<t;)this.#t.delete(this.first++);this.first=t,this.born=0}this.
base<this.teleportedAt&&this.teleportedAt<=t&&(this.teleportedAt=-1),this.#t.set(t,{fields:n,alive:!0}),this.base=t}get hasChanged(){return!w(this.#t.get(this.last-
1),this.#t.get(this.last))}drawn({name:t,kind:e},n,i=this.last){let s=e,o=i>this.first&&this.teleportedAt!==i?i-1:i,[a,l]=[o,i].map(c=>(this.#t.get(c)??this).fields[t]);
return ln(s,s.split(a),s.split(l),n)}};function cn(r,t){return Array.isArray(r)&&Array.isArray(t)?r.length===t.length&&r.every((e,n)=>cn(e,t[n])):typeof r!="num\
ber"||typeof t!="number"||Number.isInteger(r)&&Number.isInteger(t)?w(r,t):Math.abs(r-t)<=Cs*(1+Math.abs(r))}var hn=(r,t)=>r.id>0&&t.id>0?r.id-t.id:t.id-r.id,We=class{constructor(t,e,n){this.choices=t;this.picture=e;this.depth=n;this.all=e.smoothing.tracks}choices;picture;depth;all;news=new Set;missing=new Map;onStart;onStop;onEndedEarly;#t=null;get order(){
if(this.#t)return this.#t;let t=[...this.all.values()].sort((i,s)=>hn(i.entity,s.entity)),e=new Map;for(let i of t.filter(({code:s})=>s.step))e.get(i.entity.layout)?.
push(i)||e.set(i.entity.layout,[i]);let n=t.filter(({entity:i})=>i.isPawn);return this.#t={pawns:n.sort((i,s)=>i.entity.link.ownerId-s.entity.link.ownerId),stepping:e},
this.#t}rearrange(){this.#t=null}has(t){return this.all.get(t.entity)===t}add(t,e){let n=new De(t,e,this.depth);return this.all.set(t,n),this.picture.follow(n),
this.rearrange(),n}consider(t,e){let n=this.choices.codebook.of(t.layout),i=this.choices.predicting&&t.isMeantToBePredicted,s=n!==null&&(!t.isPawn||n.simulate!==
void 0),o=this.all.get(t);if(t.isConcluded){o&&this.news.delete(o);return}if(!i||s?this.missing.delete(t):this.missing.has(t)||this.missing.set(t,e),!i||!s){o&&
this.#e(o);return}o||(this.onStart?.(t),this.picture.leaveTimeline(t),o=this.add(t,n),o.begin(e)),o.code=n,t.seed=t.exact(O.SEED),this.news.add(o)}#e(t){let{entity:e}=t;
this.picture.leaveTimeline(e),this.onStop?.(t),this.picture.shownAhead.set(e,t.last),this.forget(e);let n=!e.alive&&t.born>0;n&&this.announce(t),Object.assign(e,
{held:!1,seed:0,alive:!0}),Object.assign(e.values,e.confirmed),n?this.onEndedEarly?.(t):this.announce(t)}conclude(t){!this.all.has(t)||!t.isConcluded||(Object.assign(
t.values,t.confirmed),this.picture.tellChanges(t,t.confirmed))}forget(t){this.missing.delete(t),this.news.delete(this.all.get(t)),this.all.delete(t)&&this.rearrange()}announce(t){
let{entity:e}=t;(t.announced===null||e.alive&&!t.announced)&&(t.announced=!0,this.picture.arrive(e)),t.announced&&!e.alive&&(t.announced=!1,this.picture.tellChanges(
e,t.fields),this.picture.finish(t))}};var ri=.4,Ns=.5,Ds=2,Ws=2,dn=1,Us=.5,Bs=1,Fs={fixed:3,independent:8},Ue=class{constructor(t,e,n,i){this.session=e;this.replica=n;this.choices=i;let{population:s}=n,
o=1/t.tick_rate,a=Math.ceil(Ws/o);this.tickS=o,this.#t=t.services.prediction.ticking;let l=this.#t==="independent"?Math.ceil(Us/o):0;this.#e=new be(s.catalog.inputs,
a+1,s.around.find),this.picture=new ke(new Pe(i,o),e.handlers),this.#n=new We(i,this.picture,a);let c=new Ie(n,this.#n,this.#e,o,l>0);this.predictor=new xe(n,this.#n,
c,l,Math.ceil(dn/o)),this.stage=new _e(this.predictor,new ye(o)),this.#i=new Me(o,l),this.#s=new we(this.picture,o),this.ahead=new Dt(o,Ne),this.behind=new Dt(o,
Ns),this.#o=new Le(o),this.#r=new Ce(o),this.#d=e.now,s.hooks=this.#u()}session;replica;choices;tickS;ahead;behind;picture;predictor;stage;#t;#e;#n;#i;#s;#o;#r;#l=new Map;#a="";#c=0;#h=0;#d;#u(){
let{picture:t,predictor:e}=this;return{claim:e.spawns.claim.bind(e.spawns),updated:this.#p.bind(this),arrive:t.arrive.bind(t),expectEnd:t.expectEnd.bind(t),depart:(n,i,s,o)=>{
s&&this.#n.conclude(n),this.#n.forget(n),e.removals.forget(n),t.depart(n,i,s,o)},isShownAhead:n=>t.shownAhead.has(n),whenDrawn:t.whenDrawn.bind(t)}}get#m(){return(this.
session.clock?.timeS(this.session.now)??0)/this.tickS}get viewTick(){return this.choices.interpolating?this.behind.tick:this.#i.newest}get drawn(){return this.#s.
without(this.picture.drawn)}get#y(){return[...this.replica.publisher.mine].find(t=>t.isDriven)}get controls(){return this.#e.held}setControls(t){this.#e.set(t,this.#y?.
layout.controls??null,this.viewTick,this.session.limits.nesting)}onState(t){t<=this.#i.newest||(this.#i.arrived(this.session.now,t),this.session.now-this.#d<ri&&
this.#r.arrived(this.#m,t))}onTiming(t){let[e,n]=M(t),i=this.#l.get(e);i!==void 0&&this.#o.report(n-e+i)}onMap(){this.replica.population.entities.size&&(this.picture.
cutTick=this.#m),this.#s.onMap(this.replica.population.entities.values(),this.#m),this.predictor.spawns.endAll(this.predictor.tick),this.predictor.removals.settle(
1/0),this.#e.cut()}#p(t,e){let{link:n}=t;n.interval!==e.interval&&this.picture.leaveTimeline(t,n.interval-e.interval),t.held&&(n.ownerId!==e.ownerId||n.possessed!==
e.possessed)&&this.#n.rearrange(),(t.held||t.layout.exact>=0)&&this.#n.consider(t,this.predictor.tick),t.isDriven&&(this.#e.confirmedTick=Math.max(this.#e.confirmedTick,
t.exact(O.INPUT))),n.teleports!==e.teleports&&(t.held?this.predictor.teleported.add(t):this.picture.smoothing.snap(t))}simulate(){let{predictor:t,picture:e,session:n}=this,
{smoothing:i}=e;if(!t.tick&&!n.dialer.connection?.recovery.isMeasured)return;this.#b();let s=Math.floor(this.ahead.tick);(!t.tick||(s-1-t.tick)*this.tickS>ri)&&
t.skipTo(Math.max(s-1,t.tick)),this.#g();let o=t.tick<s&&n.connected&&n.dialer.connection,a=this.#y?this.#e.confirmedTick:1/0;for(t.correct(o?this.#i.settled(n.
now,this.behind.tick,o,this.replica,a):null),i.enterTimelines(this.ahead.tick-this.behind.tick),i.fade(n.now-this.#d),this.#d=n.now,i.viewTick=this.behind.tick,
i.share=this.ahead.tick-s;t.tick<s;)this.#f(t.tick+1);for(let l of[...this.#l.keys()].slice(0,-this.#n.depth))this.#l.delete(l);this.replica.publisher.flushHeld(),
this.#s.release(this.choices.interpolating?this.viewTick:1/0,this.#i.newest),e.advance(t.pauses.isOn)}#f(t){let{pauses:e}=this.predictor,{paused:n}=this.replica.
beat,i=e.isOn?void 0:this.#y;(n||!e.isOn)&&this.#e.sample(t,i?.layout.controls??null,this.viewTick),n&&(t-e.heardAt)*this.tickS<dn&&this.#e.repeat(),this.stage.
lags.note(t,this.ahead.tick-1-this.viewTick),this.#l.set(t,this.ahead.offset),this.predictor.advance(),i&&(this.predictor.isInDoubt||this.#n.all.get(i)?.hasChanged)&&
(this.#e.activeTick=t)}#b(){let t=this.session.connected?this.session.dialer.connection?.recovery:null,e=t&&this.#t==="fixed"?this.#o.target(t.leastRttS,t.jitterS):
this.ahead.offset;this.ahead.advance(this.#m,Math.min(e,Ds/this.tickS));let n=t?this.#r.target(this.#m,t.leastRttS,t.jitterS):-this.behind.offset;this.behind.advance(
this.#m,-n)}#g(){let{predicting:t,codebook:e}=this.choices,{tick:n}=this.predictor,i=`${t} ${e.revision}`;if(i!==this.#a){this.#a=i,t||this.predictor.settle(n);
for(let s of this.replica.population.entities.values())this.#n.consider(s,n);this.#n.rearrange()}for(let[{layout:s},o]of this.#n.missing)(n-o)*this.tickS>Bs&&e.
warnOfMissing(s)}send(){let{post:t}=this.replica,{corrections:e}=this.predictor;if(!this.session.connected)return;let n=this.session.channel("prediction.inputs"),
i=Math.ceil(dn/this.tickS),s=this.#e.encode(Fs[this.#t],i,this.#t==="fixed");s&&n.send(s),this.#h!==this.predictor.tick&&this.predictor.hasQuestion&&(this.#h=this.
predictor.tick,n.send(y([!1,this.#h])));let o=this.stage.lags.poll([...this.#n.all].some(([{isMine:a},{code:l}])=>a&&l.step));o&&n.send(y([!0,...o])),t.sent&&n.
send(y([new dt(this.viewTick)])),t.sent=!1,e>this.#c&&n.send(y([null,e])),this.#c=e}smoothed(t,e){let n=this.#s.value(t,e)??this.picture.value(t,e);return n&&e.
kind.join(n)}};var js=[0,3,5,7,10,16,32],$s=7,ot=class{constructor(t,e=0){this.data=t;this.#t=8*e}data;#t;get atEnd(){let t=8*this.data.length-this.#t;return t<=0||t<8&&this.data[this.
data.length-1]>>8-t===0}#e(t){if(this.#t+t>8*this.data.length)throw new p("sent a record that is cut short")}bits(t){this.#e(t);let e=0;for(let n=0,i=1;n<t;){let s=this.#t%
8,o=Math.min(8-s,t-n);e+=(this.data[(this.#t-s)/8]>>s&(1<<o)-1)*i,i*=1<<o,n+=o,this.#t+=o}return e}flag(){return this.bits(1)===1}count(){let t=0;for(;!this.flag();)
if(++t>48)throw new p("sent a count that is too large");return 2**t+this.bits(t)}word(t){let e=this.bits(3);if(e===0)return t;if(e===$s)return F(BigInt.asIntN(64,
BigInt(this.bits(32))|BigInt(this.bits(32))<<32n));let n=this.bits(js[e]),i=(Math.floor(n/2)+1)*(n%2?-1:1);return typeof t=="number"&&Number.isSafeInteger(t+i)?
t+i:F(BigInt(t)+BigInt(i))}bytes(){let t=this.count()-1;return this.#e(8*t),Uint8Array.from({length:t},()=>this.bits(8))}};var oi=40,un=3,Be=class{constructor(t,e){this.catalog=t;this.around=e}catalog;around;entities=new Map;players=new Map;touched=new Set;tick=-1;waiting=0;hooks;#t=[];find(t,e){
return(e?this.players.get(t):this.entities.get(t)?.actor)??null}#e(t){let e=this.catalog.layouts[t.bits(this.catalog.classBits)];if(!e)throw new p("sent an acto\
r of a class that does not exist");return e}readUpdate(t){let e=new ot(t);this.tick=e.bits(oi);let n=this.catalog.layouts[0],i=!0;for(let s=-1;!e.atEnd;){s+=e.count(),
this.catalog.classBits&&e.flag()&&(n=this.#e(e));let o=this.#t[s],a=o?.layout===n&&o.spawnedAt<=this.tick?o:void 0;nn(e,this.tick,n,a?.history)||(i=!1),a&&this.
touched.add(a)}return i}readSpawns(t){let e=new ot(t.subarray(0,-un)),n=e.bits(oi),i=[];this.waiting=new ot(t.subarray(-un)).bits(8*un);for(let s=0;!e.atEnd;){let o=e.
count()-1;s=Number(e.word(s));let a=this.#e(e),l=e.flag()?{spawnerId:e.count(),tick:n+1-e.count(),site:e.count()-1}:null,c=new bt(this.catalog.depth);if(nn(e,n,
a,c),!c.newest)throw new p("spawned an actor without its whole state");i.push({slot:o,id:s,layout:a,origin:l,history:c})}return this.hooks?.claim(i),i.map(({slot:s,
id:o,layout:a,history:l,predicted:c})=>{if(o<=0||s>this.#t.length||this.#t[s]||this.entities.has(o))throw new p(`spawned the actor ${o}, whose id or slot is not\
 free`);let h=c??new wt(o,a,n,this.around);return this.#t[s]=Object.assign(h,{history:l,spawnedAt:n}),this.entities.set(o,h),h})}readDespawns(t){let e=new ot(t),
n=new Map;for(let i=-1;!e.atEnd;)i+=e.count(),n.set(i,this.#t[i]);return n}remove(t=this.#t.flatMap((e,n)=>e?[n]:[])){return[...t].map(e=>{let n=this.#t[e];if(!n)
throw new p(`despawned slot ${e}, which is empty`);return this.#t[e]=void 0,this.entities.delete(n.id),this.touched.delete(n),n})}};var Fe=class{catalog;population;post;replica;prediction;bulk;isWatching=!1;#t;#e=!1;constructor(t,e,n,i){this.#t=n,this.catalog=new re(t,e),this.post=new ce(this.
catalog,n),this.population=new Be(this.catalog,{playerId:()=>n.playerId,find:(s,o)=>this.population.find(s,o),call:({id:s},o,a)=>{if(!this.prediction.predictor.
stepper.call){if(s>0)return this.post.call(s,o,a);throw new m(`${o.parameters.name} needs the server's actor, and this one is only predicted so far`)}},smoothed:(s,o)=>this.
prediction.smoothed(s,o),read:(s,o)=>this.prediction.stage.read(s,o),write:(s,o,a)=>this.prediction.stage.write(s,o,a),teleport:s=>this.prediction.stage.teleport(
s)}),this.replica=new de(this.population,this.post,n.handlers),this.prediction=new Ue(e,n,this.replica,i),this.bulk=e.services.bulk&&new fe(n,e.services.bulk.chunk_bytes),
n.routes.set("stream",s=>{this.replica.receiveStream(s),this.#e||=n.wish.spectate&&he(s,0,0)[1][0]===k.JOINED}),n.routes.set("events",s=>this.replica.receiveEvent(
s,this.prediction.predictor.tick)),n.routes.set("prediction.timing",s=>this.prediction.onTiming(s)),n.onMap=()=>this.prediction.onMap(),n.channel("state").accept=
s=>{let o=this.population.readUpdate(s);return this.prediction.onState(this.population.tick),o}}end(t){this.post.end(t),this.bulk?.outbox.failAll(t),this.prediction.
picture.run(1/0)}clear(){this.isWatching=!1,this.prediction.predictor.spawns.settle(1/0),this.replica.clear(),this.prediction.picture.run(1/0)}update(){this.replica.
apply(this.prediction.predictor.tick),this.#e&&(this.#e=!1,this.isWatching=!0,this.#t.handlers.emit("spectating")),this.prediction.simulate(),this.prediction.send(),
this.bulk?.update()}};var Ks=127,Hs=5,je=class{due=!1;#t=[];#e=0;accept(t,e,n){let i=this.#t.findIndex(s=>s.first<t);i<0&&(i=this.#t.length),i===0&&(this.#e=n),this.#t[i]?.last===t-1?
Object.assign(this.#t[i],{last:t,reports:0}):this.#t.splice(i,0,{first:t,last:t,reports:0}),this.#t.splice(Ks),this.due||=e}write(t,e,n){if(this.due=!1,!this.#t.
length)return;let i=this.#t[0].last,s=R(Math.floor((n-this.#e)*jt),0,2097151),o=t.byte(v.ACK).varint(i).varint(s).byte(0).length-1,a=i+1;for(let l of this.#t){let c=t.
length;if(t.varint(a-l.last-1).varint(l.last-l.first).length>e){t.length=c;break}a=l.first,l.reports++,t.finish()[o]++}this.#t=this.#t.filter((l,c)=>c===0||l.reports<
Hs)}};var zs=.06,Gs=.5,Ys=64,ai=.995,Vs=1.5,Xs=1024,$e=class{constructor(t){this.linkIsReliable=t}linkIsReliable;nextSequence=0;flightBytes=0;rttS=.2;jitterS=0;#t=.1;#e=-1;#n=[];#i=new Map;#s=new Map;#o=-1;#r=0;#l=0;#a=0;#c=0;get loss(){
return this.#c?this.#a/this.#c:0}get isMeasured(){return this.#e>=0}get leastRttS(){return Math.min(this.rttS,...this.#n)}sent(t,e){this.#i.size||(this.#r=e.at),
this.#i.set(t,e),this.flightBytes+=e.sizeBytes}readAck(t,e){let n=t.varint(),i=t.varint()/jt;if(n>=this.nextSequence)throw new p("acknowledged a packet that was\
 never sent");let s=this.#i.get(n),o=n+1;for(let a=t.byte();a>0;a--){let l=o-1-t.varint();o=l-t.varint();for(let c of this.#i.keys()){if(c>l)break;c>=o&&this.#d(
c,!0)}for(let c of this.#s.keys()){if(c>l)break;c>=o&&this.#s.delete(c)&&this.#u(!0)}}n<=this.#o||(this.#o=n,this.#r=e,this.#l=0,s&&this.#h(Math.max(e-s.at-i,0)))}#h(t){
this.#e<0?(this.rttS=t,this.#t=t/2):(this.#t+=(Math.abs(t-this.rttS)-this.#t)/4,this.rttS+=(t-this.rttS)/8,this.jitterS+=(Math.min(Math.abs(t-this.#e),.1)-this.
jitterS)/16),this.#e=t,C(this.#n,t,Ys)}#d(t,e){let n=this.#i.get(t);this.#i.delete(t),this.flightBytes-=n.sizeBytes,e?this.#u(!0):this.#s.set(t,n.at);for(let i of n.
receipts)i(e)}#u(t){this.#c=this.#c*ai+1,this.#a=this.#a*ai+(t?0:1)}detectLosses(t){let e=Math.max(this.rttS,this.#e)*1.125+2*this.jitterS+.002;for(let[n,i]of this.#i){
if(n>this.#o||t-i.at<=e)break;this.#d(n,!1)}for(let[n,i]of this.#s){let s=n<this.#o;if(this.#s.size<=Xs&&!(s&&t-i>e+Vs))break;this.#s.delete(n),s&&this.#u(!1)}}probeDue(t){
let e=this.rttS+4*this.#t+zs,n=Math.max(e,Math.min(e*2**this.#l,Gs));return!this.#i.size||t-this.#r<n?!1:(this.#r=t,this.#l++,this.linkIsReliable||this.giveUp(2),
!0)}giveUp(t=this.#i.size){for(let e of[...this.#i.keys()].slice(0,t))this.#d(e,!1)}};var qs=1.25,Ke=4096,Js=48*1024,Qs=256,He=class{constructor(t,e,n,i){this.mailroom=e;this.#t=Uint8Array.of(At.DATA,...t),this.recovery=new $e(n),this.heardAt=this.#s=
i}mailroom;channels=[];urgent=[];recovery;reason=null;heardAt;#t;#e=new je;#n=new Float64Array(Ke).fill(-1);#i=-1;#s;handle(t,e){if(this.reason||!$t(t,this.#t))
return;let n=new B(t,this.#t.length),i=n.varint();if(i<=this.#i-Ke||this.#n[i%Ke]===i)return;this.#n[i%Ke]=i,this.#i=Math.max(this.#i,i),this.heardAt=e;let s=!1;
for(;n.left;){let o=n.byte();if(o===v.PADDING)break;if(s||=o!==v.ACK,o===v.ACK)this.recovery.readAck(n,e);else if(o===v.CLOSE){this.reason={cause:lt[n.byte()]??
"closed",text:Z.decode(n.sized())};return}else if(o>=v.SEGMENT&&o<=v.FRAGMENT){if(!this.channels[n.byte()]?.read(o,n))return}else if(o!==v.PING)throw new p(`sen\
t the unknown frame type ${o}`)}this.#e.accept(i,s,e)}poll(t){let e=this.mailroom.limits.timeout_s;if(t-this.heardAt>e&&(this.reason??={text:`nothing heard for ${e}\
 s`,cause:"timeout"}),this.reason)return[];this.recovery.detectLosses(t);let n=this.recovery.probeDue(t)||t-this.#s>=Math.min(qs,e/4),i=[];for(;;){let s=this.#o(),
o=s.length,a=o+this.mailroom.payloadBytes+G,l=[];for(let h of this.urgent)h.write(s,a,l);if(this.recovery.flightBytes<Js)for(let h of this.channels)h.write(s,a,
l);n&&s.length===o&&s.byte(v.PING);let c=s.length>o;if(!c&&!this.#e.due)return i;i.length||this.#e.write(s,a+qe,t),c&&(this.recovery.sent(this.recovery.nextSequence,
{at:t,sizeBytes:s.length,receipts:l}),this.#s=t),i.push(this.#r(s)),n=!1}}goodbye({text:t,cause:e}){let n=this.#o().byte(v.CLOSE).byte(lt.indexOf(e));return this.#r(
n.sized(X.encode(t).subarray(0,Qs)))}#o(){return new S().bytes(this.#t).varint(this.recovery.nextSequence)}#r(t){return this.recovery.nextSequence++,t.finish()}};
function li(r){return r-gn-qe-G}var ci=109,Zs=25,tr=8,er=4,hi=8;function di(r,t){let e=new Uint8Array(ci);e.set([At.INIT,...X.encode("tickwire")]),e.set(r,Zs);let n=t&&new Uint8Array(vt(Uint8Array.
of(...r,...t)).buffer,0,hi);return n&&e.set(n,ci-hi),e}function ui(r,t){let e=Uint8Array.of(At.ACCEPT,...t.subarray(0,tr));return r.length===e.length+er&&$t(r,e)?
r.subarray(e.length):null}var pn=.5,nr=.2,ir=4,sr=8192,rr={text:"the host does not answer; it may have gone",cause:"timeout"},mn=class{nonce=crypto.getRandomValues(new Uint8Array(32));link=null;waiting=[];fault=null;refused=!1;abandoned=!1;openedAt=1/0;initAt=-1/0},
ze=class{constructor(t,e,n,i){this.dial=t;this.mailroom=e;this.hello=n;this.wake=i}dial;mailroom;hello;wake;connection=null;fault="";refused=!1;bytesSent=0;bytesReceived=0;#t=null;#e=-1/0;get transport(){
return this.#t?.link?.transport??""}get isRelayed(){return this.#t?.link?.relayed??!1}#n(){let t=new mn;return this.dial({opened:e=>{if(t.abandoned)return e.close();
t.link=e,this.wake()},received:e=>{t.waiting.length<sr&&t.waiting.push(e),this.wake()},lost:(e,n=!1)=>{Object.assign(t,{fault:e,refused:n}),this.wake()}}),t}receive(t,e){
!this.#t&&t>=this.#e&&(this.#t=this.#n());let n=this.#t;if(n){n.link&&(n.openedAt=Math.min(n.openedAt,t));for(let i of n.waiting.splice(0)){this.bytesReceived+=
i.length;let s=this.connection?null:ui(i,n.nonce);if(s?this.connection=new He(s,this.mailroom,n.link?.reliable??!1,t):this.connection?.handle(i,t),s&&(this.fault=
""),this.connection&&e(this.connection),n.abandoned)return}!this.connection&&t-n.openedAt>ir&&(n.fault??=this.isRelayed?rr:"the link opened, but was silent"),n.
fault!==null&&(this.fault=n.fault,this.refused=n.refused,this.connection?this.connection.reason??={text:"the link was lost",cause:"timeout"}:this.startOver(t+pn))}}poll(t){
let e=this.#t;this.connection?this.send(this.connection.poll(t)):e?.link&&t-e.initAt>=nr&&(e.initAt=t,this.send([di(e.nonce,this.hello)]))}send(t){for(let e of t)
this.bytesSent+=e.length,this.#t?.link?.send(e)}startOver(t,e){this.#t&&(this.#t.abandoned=!0),this.#t?.link?.close(e),this.connection?.recovery.giveUp(),this.#t=
this.connection=null,this.#e=t}};function mi({url:r="",name:t="",token:e="",options:n={},spectate:i=!1}){let s=vt(y([r,t,e,n,i]));return`tickwire seat ${Tt(new Uint8Array(s.buffer,0,16))}`}function pi(r,[
t,e],n){try{sessionStorage.setItem(mi(r),JSON.stringify([t,Tt(e),[r.code??null,n]]))}catch{}}function fn(r){try{let t=mi(r),[e,n,i]=JSON.parse(sessionStorage.getItem(
t)??"");sessionStorage.removeItem(t);let[{type:s}]=performance.getEntriesByType("navigation");return s!=="navigate"&&i.includes(r.code??null)?[e,ct(n)]:null}catch{
return null}}var fi=4*2**20,or=64,ar=8,Wt=class extends gt{#t=new S;#e=0;#n=0;#i=0;#s=new Map;#o=[];#r=0;#l=new Map;#a=new S;get#c(){return this.#e+this.#t.length}get flushed(){
return this.#i===this.#c}send(t){let e=this.mailroom.limits;I(t.length,e,"reliable_to_server_bytes"),I(this.#c-this.#i,e,"unacknowledged_bytes"),this.#t.varint(
2*t.length).bytes(t)}write(t,e,n){for(;;){let i=this.#h(e-t.length-G);if(!i)return;t.byte(v.SEGMENT).byte(this.number).varint(i.offset).sized(i.data),n.push(s=>s?
this.#d(i):this.#o.push(i))}}#h(t){if(this.#o.length)return this.#o[0].data.length<=t?this.#o.shift():void 0;let e=this.#n,n=Math.min(this.#c,this.#i+fi)-e;if(n<=
0||t<Math.min(n,or))return;this.#n+=Math.min(n,t);let i=this.#t.finish(),s=this.#n-this.#e,o=i.slice(e-this.#e,s);return 2*s>=i.length&&(this.#t=new S().bytes(i.
subarray(s)),this.#e=this.#n),{offset:e,data:o}}#d({offset:t,data:e}){this.#s.set(t,e.length);for(let n=this.#s.get(this.#i);n;n=this.#s.get(this.#i))this.#s.delete(
this.#i),this.#i+=n}read(t,e){t!==v.SEGMENT&&this.unexpected(t);let n=e.varint(),i=e.sized();if(n>this.#r+fi)throw new p("sent reliable data beyond the window");
n>=this.#r&&i.length&&this.#l.set(n,i);for(let s=this.#l.get(this.#r);s;s=this.#l.get(this.#r))this.#l.delete(this.#r),this.#r+=s.length,this.#a.bytes(s);return this.#u(),
!0}#u(){let t=new B(this.#a.finish()),e=0;for(;lr(t);){let n=t.varint();if(n%2)throw new p("sent a message by a side channel that this client never opened");if(I(
n/2,this.mailroom.limits,"reliable_to_client_bytes",p),n/2>t.left)break;this.mailroom.inbox.push([this.name,t.take(n/2)]),e=t.position}e&&(this.#a=new S().bytes(
t.data.subarray(e)))}};function lr({data:r,position:t,left:e}){return e>=ar||r.subarray(t).some(n=>n<128)}var cr=256*1024,hr=128,dr=8,Ge=class extends gt{newestOnly=!1;accept=null;#t=[];#e=0;#n=0;#i=-1;#s=new Map;send(t){for(I(t.length,this.mailroom.limits,"unreliab\
le_bytes");this.#e>cr;)this.#o();this.#t.push({number:this.#n++,data:t,written:0}),this.#e+=t.length+G}#o(){this.#e-=(this.#t.shift()?.data.length??0)+G}write(t,e){
for(;this.#t.length;){let n=this.#t[0],{number:i,data:s,written:o}=n,a=e-t.length-G,l=s.length<=this.mailroom.payloadBytes,c=l?s.length:Math.min(s.length-o,Math.
max(a,hr));if(c>a)return;t.byte(l?v.MESSAGE:v.FRAGMENT).byte(this.number),(this.newestOnly||!l)&&t.varint(i),l||t.varint(s.length).varint(o),t.sized(s.subarray(
o,o+c)),n.written+=c,n.written===s.length&&this.#o()}}read(t,e){if(t===v.MESSAGE)return this.#r(this.newestOnly?e.varint():0,e.sized());t!==v.FRAGMENT&&this.unexpected(
t);let[n,i,s,o]=[e.varint(),e.varint(),e.varint(),e.sized()];if(I(i,this.mailroom.limits,"unreliable_bytes",p),s+o.length>i)throw new p("sent a fragment that do\
es not fit its message");let a=this.#s.get(n)??new Map;if(this.#s.set(n,a.set(s,o)),[...a.values()].reduce((c,h)=>c+h.length,0)<i){for(let c of[...this.#s.keys()].
slice(0,-dr))this.#s.delete(c);return!0}this.#s.delete(n);let l=new S;for(let c of Y(a.keys()))l.bytes(a.get(c));return this.#r(n,l.finish())}#r(t,e){return this.
accept?this.accept(e):((!this.newestOnly||t>this.#i)&&this.mailroom.inbox.push([this.name,e]),this.#i=Math.max(this.#i,t),!0)}};var ur=16,mr=6,pr=.05,fr=1,yr=.02,yn=.25,Ut=class{#t=[];#e;#n;#i=-1/0;#s;constructor(t,e){this.#e=this.#n=t-e,this.#s=e}ask(t){if(t-this.#i<(this.#t.length<mr?pr:
fr))return null;this.#i=t;let e=new S;return e.view(8).setFloat64(0,t,!0),e.finish()}answer(t,e){if(t.length!==16)throw new p("sent a malformed clock sample");let[
n,i]=[0,8].map(a=>ht(t).getFloat64(a,!0)),s={rttS:e-n,offsetS:i-(n+e)/2};Math.abs(s.offsetS-this.#e)>s.rttS/2+yn&&(this.#t=[]),C(this.#t,s,ur);let o=[...this.#t].
sort((a,l)=>a.rttS-l.rttS).slice(0,Math.max(this.#t.length/3,1));this.#e=Y(o.map(({offsetS:a})=>a))[o.length>>1],this.#t.length===1&&(this.#n=Math.max(this.#n,this.#e))}timeS(t){
let e=this.#e-this.#n,n=(t-this.#s)*(e<-yn?.9:yr);return this.#n+=e>yn?e:R(e,-n,n),this.#s=t,t+this.#n}};var br=64,yi=64,wr=65535;function gi({quickMatch:r,newMatch:t,code:e,spectate:n=!1}){if(typeof n!="boolean")throw new m("spectate must be true or false");if([r,
t,e].filter(a=>a!=null).length>1)throw new m("give only one of quickMatch, newMatch and code");if(e!=null){if(typeof e!="string")throw new m("code must be a str\
ing");return{spectate:n,code:[...e.replace(/\s/g,"")].slice(0,br).join("")}}if(t!=null){if(bi("newMatch",t,["private","settings"]),n)throw new m("a new match ha\
s nobody to watch; give a spectator its code");return{spectate:n,is_new:!0,is_private:!!t.private,settings:wi(t.settings)}}bi("quickMatch",r??{},["settings","pa\
rty","partySize"]);let{settings:i,party:s="",partySize:o=1}=r??{};if(typeof s!="string"||[...s].length>yi)throw new m(`party must be a string of at most ${yi} c\
haracters`);if(!Number.isInteger(o)||o<1||o>wr)throw new m("partySize must be a positive whole number");if(!!s.trim()!=o>1)throw new m('a party needs both a wor\
d and a size of 2 or more: { party: "otters", partySize: 2 }');if(n&&o>1)throw new m("spectators form no party; give each of them the match's code");return{spectate:n,
settings:wi(i),party:s,size:o}}function bi(r,t,e){if(t.constructor!==Object)throw new m(`${r} must be a plain object`);let n=Object.keys(t).find(i=>!e.includes(
i));if(n!==void 0)throw new m(`${r} has no option ${n}; it has ${e.join(", ")}`)}function wi(r={}){if(r?.constructor!==Object)throw new m("settings must be a pl\
ain object");let t=Object.fromEntries(Object.entries(r).filter(([,e])=>e!==void 0));return y(t),t}var gr=2,ki=64,vi=32,kr=2,vr=3,Er=0,Ei=5,Sr={text:"you were away too long, or the server has restarted",cause:"seat_lost"},D={HELLO:0,CHALLENGE:1,RESUME:2,RESUMED:3,
LOG_IN:4,WELCOME:5,MAP:7,NET_SPEED:8,LOADED:9,RESTARTED:10,PLACED:11,QUEUED:12},Ye=class{constructor(t,e,n,i,s,o){this.options=t;this.handlers=i;this.onSchema=o;
let{name:a="",token:l="",options:c={},netSpeedBytesS:h=1,version:d=""}=t;if(typeof a!="string"||[...a].length>ki)throw new m(`name must be a string of at most ${ki}\
 characters`);if(typeof l!="string")throw new m("token must be a string");if(!Number.isInteger(h)||h<1)throw new m("netSpeedBytesS must be above 0");if(c?.constructor!==
Object)throw new m("options must be a plain object");if(typeof d!="string"||[...d].length>vi)throw new m(`version must be a string of at most ${vi} characters`);
y(c),this.wish=gi(t),this.#i=e,this.dialer=new ze(n,this,y([D.HELLO,gr,null,t.version]),s),this.routes.set("clock",u=>this.clock?.answer(u,this.now)),this.routes.
set("session",u=>this.#u(M(u)))}options;handlers;onSchema;limits=kn;inbox=[];dialer;routes=new Map;onMap=()=>{};now=-1/0;clock=null;playerId=0;code=null;isMoving=!1;wish;map={
name:"",settings:{},value:null};connected=!1;reason=null;finished=!1;#t=[];#e=[];#n=null;#i;#s=null;#o=0;#r=null;#l=null;get payloadBytes(){return li(Math.min(this.
limits.datagram_bytes,wn))}get past(){return{seat:this.#n??this.#i.seat,code:this.wish.is_new?this.code??this.#i.code:null}}channel(t){let e=this.#t.find(n=>n.name===
t);if(!e)throw new p(`has no channel ${t}`);return e}receive(t){t-this.now>Ei&&this.#r!==null&&!this.reason&&(this.#r=Math.max(this.#r,t+Ei)),this.now=Math.max(
t,this.now),this.#s||(this.#r??=this.now+this.limits.timeout_s),this.dialer.receive(this.now,e=>{e.channels.length||this.#a(e);for(let[n,i]of this.inbox.splice(
0)){if(this.reason)return;n==="control"?this.#c(M(i),e):this.routes.get(n)?.(i)}})}#a(t){t.channels=t.urgent=[new Wt(0,"control",this)],t.channels[0].send(this.
dialer.hello)}#c([t,...e],n){if(t===D.CHALLENGE&&this.#n)this.#s=e,n.channels[0].send(y([D.RESUME,e[0],this.#n[1]]));else if(t===D.CHALLENGE&&!this.connected)this.#s&&
this.handlers.emit("resumed",!1),this.#s=e,this.#d(this.#s),this.#h(n);else if(t===D.RESUMED&&this.#n&&!this.connected)this.#h(n),this.handlers.emit("resumed",!1);else if(t===
D.RESTARTED&&this.#s&&!this.connected)this.playerId=0,this.#o++,this.isMoving||=e[0]===!0,this.isMoving||this.handlers.emit("resumed",!0),this.reason||this.#d(this.#s),
this.reason||this.#h(n);else throw new p(`sent the login message ${t} out of turn`)}#h(t){t.urgent=[t.channels[0],...this.#e],t.channels=[t.channels[0],...this.#t],
this.connected=!0,this.#r=null}#d([t,e,,n,i,s,o]){let a=[["session",Ft.RELIABLE,1],...s];this.limits=i,this.#t=a.map(([g,T],Q)=>T===Ft.RELIABLE?new Wt(Q+1,g,this):
Object.assign(new Ge(Q+1,g,this),{newestOnly:T===Ft.NEWEST})),this.#e=this.#t.filter((g,T)=>a[T][2]===Er),this.clock=n===null?null:new Ut(n,this.now),this.onSchema(
e,o);let{name:l="",token:c="",options:h={},netSpeedBytesS:d}=this.options,u=this.code??this.#i.code,f=u===null?this.wish:{code:u,spectate:this.wish.spectate},b=y(
[D.LOG_IN,t,0,l,c,h,this.past.seat,f]);try{I(b.length,i,"before_login_bytes")}catch(g){g instanceof W&&this.close({text:`the login of ${g.message}`,cause:"limit"});
return}this.channel("session").send(b),d&&this.channel("session").send(y([D.NET_SPEED,d]))}#u([t,...e]){if(t===D.WELCOME)[this.playerId]=this.#n=e.slice(1);else if(t===
D.MAP)this.#p(...e);else if(t===D.PLACED)this.#y(...e);else if(t===D.QUEUED)this.#m(...e);else throw new p(`sent the login message ${t} out of turn`)}#m(t,e,n,i){
this.handlers.emit("queued",{position:t,waiting:e,missing:n,note:i})}#y(t,e){let{isMoving:n}=this;this.clock=new Ut(e,this.now),this.code=t,this.isMoving=!1,n&&
this.handlers.emit("moved",t)}async#p(t,e,n){let i=++this.#o;this.onMap();try{let s=this.options.loadMap?.(e,n)??null;if(s instanceof Promise&&(s=await s),i!==this.#o||
this.reason)return;this.map={name:e,settings:n,value:s},this.channel("session").send(y([D.LOADED,t])),this.handlers.emit("mapLoaded",e)}catch(s){if(i!==this.#o)
return;this.handlers.report(s),this.close({text:`the client could not load the map "${e}": ${s}`,cause:"error"})}}send(){let t=this.connected&&this.playerId&&this.
clock?.ask(this.now);t&&this.channel("clock").send(t),this.dialer.poll(this.now),this.reason?this.#w(this.reason):this.#f()}#f(){let{dialer:t,now:e}=this,n=t.connection?.
reason,{fault:i}=t;if(t.refused)this.close(typeof i=="string"?{text:i,cause:"refused"}:i);else if(n?.cause==="no_match"&&this.#i.code!==null&&!this.#n)this.#i={
seat:null,code:null},this.#s=null,this.connected=!1,t.startOver(e);else if(n&&!this.#b(n))this.close(n.cause==="seat_lost"?Sr:n);else if(e>=(this.#r??1/0)){let s={
text:"the server does not answer",cause:"timeout"};this.close(typeof i=="string"?{...s,...i&&{detail:i}}:i)}else n&&this.#g(n)}#b({cause:t}){let e=t==="timeout"&&
(this.limits.resume_s>0||this.isMoving);return(this.#n!==null||this.#s?.[3]===null)&&(e||t==="moved")}#g(t){let{dialer:e,now:n,limits:i}=this,s=t.cause==="moved",
o=s?e.connection?.goodbye(t):void 0;o&&e.send([o]),e.startOver(n,o),this.connected&&(this.connected=!1,this.isMoving||=s,this.#r=n+Math.max(i.resume_s,this.isMoving?
i.login_s:0),this.isMoving||this.handlers.emit("reconnecting"))}close(t,e=t){this.reason||(this.reason=t,this.#l=e,this.connected=!1,this.#r=this.now+kr,this.dialer.
poll(this.now),this.#w(t),this.handlers.emit("disconnected",t),this.handlers.muted=!0)}#w(t){let e=this.dialer.connection;(!(!e?.reason&&e?.channels.some(i=>!i.
flushed))||t.cause==="protocol"||this.now>=(this.#r??0))&&this.finish()}finish(){let[{connection:t},e]=[this.dialer,this.#l],n=t&&e?Array.from({length:vr},()=>t.
goodbye(e)):[];this.dialer.send(n),this.dialer.startOver(1/0,n.at(-1)),this.finished=!0}};function Si(r,t){let{port1:e,port2:n}=new MessageChannel,i;return e.onmessage=()=>{i=setTimeout(()=>{n.postMessage(null),r()},t)},n.postMessage(null),()=>{e.onmessage=
null,e.close(),clearTimeout(i)}}var Ve=class{#t;#e;constructor(t,e){this.#t=t,this.#e=e}get tick(){let t=this.#e();if(!t)return 0;let{stepper:e,tick:n}=t.prediction.predictor;return e.call?.worldTick??
t.replica.worldTickAt(n)}get replaying(){return this.#e()?.prediction.predictor.stepper.replaying??!1}get paused(){return this.#e()?.replica.beat.paused??!1}get players(){
return[...this.#e()?.population.players.values()??[]]}get map(){return this.#t().map.value}get mapName(){return this.#t().map.name}get settings(){return this.#t().
map.settings}#n(t=[],e){let n=e===void 0?void 0:this.#e()?.catalog.under(e);return[...t].filter(({layout:i})=>n?.includes(i)??!0)}#i(t=[]){let e=[...this.#e()?.
prediction.predictor.spawns.waiting??[]].map(({entity:n})=>n);return[...t,...e].filter(({alive:n})=>n)}all(t){return this.#n(this.#i(this.#e()?.population.entities.
values()),t).map(({actor:n})=>n)}drawn(t){return this.#n(this.#e()?.prediction.drawn,t).map(({actor:n})=>n.smoothed)}get(t){let e=this.#e()?.population.entities.
get(t)??this.#i().find(n=>n.id===t);return e?.alive?e.actor:null}one(t){let e=this.all(t);if(e.length!==1)throw new m(`expected one ${t}, but ${e.length} are in\
 view`);return e[0]}mine(t){return this.#n(this.#i(this.#e()?.replica.publisher.mine),t).filter(n=>n.isMine).sort((n,i)=>Number(i.isPawn)-Number(n.isPawn)||hn(n,
i))[0]?.actor??null}player(t){return this.#e()?.population.players.get(t)??null}random(){return this.#e()?.prediction.predictor.stepper.call?.random()??Math.random()}uniform(t,e){
return t+(e-t)*this.random()}randint(t,e){let n=e-t+1;if(![t,n].every(Number.isSafeInteger)||n<1)throw new m(`randint takes two whole numbers, the lower first; \
not ${t} and ${e}`);for(let i=2**n.toString(2).length;;){let s=Math.floor(this.random()*i);if(s<n)return t+s}}choice(t){if(!t.length)throw new m("choice needs s\
omething to choose from");return t[this.randint(0,t.length-1)]}rewind(t,e){let n=this.#e()?.prediction;return n?n.stage.rewind(t?.id===this.#t().playerId,n.viewTick,
e):e()}spawn(t,e={},{owner:n,parent:i}={}){let s=this.#e();if(!s)throw new m("world.spawn is for a simulate or step function");let{game:o,layouts:a}=s.catalog,l=a.
find(h=>h.name===t)??nt(o,"actor class",t,a),c=(i?i.owner:n)?.id??0;return s.prediction.stage.spawn(l,e,c,Math.max(i?.id??0,0)).actor}despawn(t){this.#e()?.prediction.
stage.despawn(Fn(t))}};var bn="the player left",Ai=16,Ar=.5,Tr=.1,Ti=["queued","joined","spectating","moved","spawned","despawned","playerJoined","playerLeft","mapLoaded","snapshot","\
block","reconnecting","resumed","disconnected","rejoining"],Xe=class{world;joined;codebook=new Ht;maxRewindS;predicting=!0;interpolating=!0;#t;#e;#n;#i;#s;#o;#r=null;#l=!1;#a=null;#c=[];#h=null;#d=-1/0;#u=!1;constructor(t){
if(this.maxRewindS=t.maxRewindS??Ar,!(this.maxRewindS>=0))throw new m("maxRewindS must be 0 or more");this.#t=t.clock??(()=>performance.now()/1e3),this.#e=new Bt(
t.onError??(e=>console.error(e))),this.#n=t,this.#i=Sn(t),this.#s=this.#m({seat:fn(t),code:null}),this.world=new Ve(()=>this.#s,()=>this.#a),this.#e.add("joined",
e=>this.#o.resolve(e)),this.#e.add("spectating",()=>this.#o.resolve(null)),this.#e.add("disconnected",({text:e,cause:n})=>{this.#a?.end(`disconnected: ${e}`),this.#o.
reject(new(n==="refused"?V:L)(e))}),this.#p()}#m(t){let[e,n]=[this.#n,this.#i],i=e.dial??Rn(e,n),s=n?{...e,code:n.matchCode}:e;return new Ye(s,t,i,this.#e,this.#y,
this.#b.bind(this))}#y=()=>{if(this.#u||this.#n.clock)return;let[t,e]=[this.#t(),this.#s];(!e.connected||t-e.now>Ai/2e3)&&t-this.#d>Tr&&this.#g()};#p(){this.joined=
new Promise((t,e)=>{this.#o={resolve:t,reject:e}}),this.joined.catch(()=>{}),this.#n.clock||(this.#r??=Si(this.#y,Ai)),globalThis.addEventListener?.("pagehide",
this.#E)}rejoin(){return this.reason&&(this.#l=!0,this.#p()),this.joined}#f(){let t=this.#s;t.finished||t.finish(),this.#l=this.#e.muted=!1,this.#s=this.#m(t.past),
this.#s.dialer.startOver(t.now+pn),this.#h=this.controls,this.#a?.clear(),this.#a=null,this.#e.emit("rejoining")}#b(t,e){if(this.#a){let i=this.#s.isMoving?"the\
 client moved to another match":"the server restarted from a save";this.#a.end(i),this.#a.clear(),this.#h=this.controls}let n=new Fe(t,e,this.#s,this);this.#a=n;
for(let i of this.#c.splice(0))this.#e.guard(()=>i(n.catalog));this.#e.guard(()=>n.prediction.setControls(this.#h))}get player(){return this.#l?null:this.#a?.replica.
player??null}get code(){let{code:t,playerId:e}=this.#s,n=this.#i?.hostCode;return n===void 0||!(t||e)||t?.startsWith(n)?t:n+(t??"")}get spectating(){return!this.#s.
reason&&(this.#a?.isWatching??!1)}get reason(){return this.#l?null:this.#s.reason}get serverTimeS(){return this.#s.clock?.timeS(this.#s.now)??0}get controls(){return this.#a?
this.#a.prediction.controls:this.#h}set controls(t){this.#a?.prediction.setControls(t),this.#h=t}get stats(){let{transport:t,bytesSent:e,bytesReceived:n,connection:i}=this.#s.
dialer,{predictor:s,tickS:o=0,ahead:a,behind:l}=this.#a?.prediction??{},c=s?.corrections??0,{rttS:h=0,loss:d=0}=i?.recovery??{},[u,f]=[a?.offset??0,0-(l?.offset??
0)].map(g=>g*o*1e3),b=this.#i?"relayed":"direct";return{transport:t,path:b,rttMs:h*1e3,loss:d,bytesSent:e,bytesReceived:n,corrections:c,leadMs:u,delayMs:f}}update(){
if(this.#u)throw new m("update() was called from inside an update");this.#d=this.#t(),this.#g()}#g(){this.#u=!0,this.#l&&this.#f();let t=this.#s;try{t.finished||
t.receive(this.#t()),!t.reason&&t.clock&&this.#a?.update(),t.finished||t.send()}catch(e){let n=e instanceof p?e.message:`sent something unreadable (${e})`;t.close(
{text:`protocol error: the server ${n}`,cause:"protocol"}),t.finish()}this.#u=!1,this.#v()}#w(t){this.#a?t(this.#a.catalog):this.#c.push(t)}#k(t,e,n){return this.#e.
add(n?.drawn?at(t):t,e)}on(t,e,n){if(!Ti.includes(t))throw new m(`there is no event ${t}; there are ${Ti.join(", ")}`);if(n?.drawn&&t!=="spawned"&&t!=="despawne\
d")throw new m(`drawn is for calls, messages, changes, spawned and despawned; ${t} is not drawn`);return this.#k(t,e,n)}onChange(t,e,n,i){return this.#w(s=>{let{
fields:o}=s.under(t)[0];return o.some(a=>a.name===e)||nt(t,"field",e,o)}),this.#k(_t(t,e),n,i)}onCall(t,e,n,i){return this.#w(s=>{let o=s.under(t)[0].calls.filter(
({toServer:a})=>!a);return o.some(a=>a.name===e)||nt(t,"call to clients",e,o)}),this.#k(sn(t,e),n,i)}onMessage(t,e,n){return this.#w(i=>i.message(t)),this.#k(rn(
t),e,n)}predict(t,e={}){let n=Pn(e);this.#w(i=>_n(i,t,n)),this.codebook.add(t,n)}send(t,e={},{reliable:n=!0}={}){if(this.#s.wish.spectate)throw new m("a spectat\
or sends no calls or messages");if(!this.#a?.replica.player)throw new m("the client has not joined; await client.joined first");this.#a.post.message(t,e,n)}upload(t,e=""){
if(this.#s.wish.spectate)throw new m("a spectator uploads nothing");if(!this.player||this.reason)throw new m("the client is not in the game; await client.joined\
 first");if(!this.#a?.bulk)throw new m("the game has no bulk channel; add Bulk() to its services");return this.#a.bulk.outbox.add(t,e)}close(t=bn){this.#l&&this.#o.
reject(new L(t)),this.#l=!1,this.#s.close({text:t,cause:"closed"}),this.#v()}#E=()=>{let t=this.#s,{seat:e}=t.past,n=!this.reason;if(n&&e&&pi(this.#n,e,this.code),
n&&globalThis.addEventListener("pageshow",this.#S,{once:!0}),n&&this.#n.leaveWithPage===!1)return;let i=e&&!t.wish.spectate?"reloading":"closed";t.close({text:bn,
cause:"closed"},{text:bn,cause:i}),t.finish(),this.#v()};#S=()=>{fn(this.#n),this.rejoin()};#v(){!this.#s.finished||this.#l||(this.#r?.(),this.#r=null,globalThis.
removeEventListener?.("pagehide",this.#E))}};var xr=`position: fixed; top: 50%; left: 50%; z-index: 1000; transform: translate(-50%, -50%); max-width: 80vw;
  padding: 1em 1.5em; border-radius: 10px; color: #fff; background: #111e; font: 18px system-ui; text-align: center`;function xi(r,t){let e=t??(document.body??document.
documentElement).appendChild(document.createElement("div"));t||(e.style.cssText=xr),e.role="status";function n(s,...o){let a=Object.assign(document.createElement(
"p"),{textContent:s});e.replaceChildren(...s?[a,...o]:[]),e.hidden=!s}function i(){if(!r.reason){n(r.player||r.spectating?"":"Joining\u2026");return}let{text:s,
cause:o}=r.reason,a=o==="version",l=Object.assign(document.createElement("button"),{type:"button",textContent:a?"Reload":"Join again",onclick:()=>a?location.reload():
r.rejoin()});l.style.font="inherit",n(`${s.charAt(0).toUpperCase()}${s.slice(1)}${/[.!?…]$/.test(s)?"":"."}`,l)}for(let s of["joined","spectating","moved","di\
sconnected","rejoining"])r.on(s,i);r.on("resumed",s=>s?n("Joining\u2026"):i()),r.on("reconnecting",()=>n("Reconnecting\u2026")),r.on("queued",({note:s})=>n(s||"\
Waiting for other players\u2026")),i()}function Wh(r={}){return new Xe(r)}function Uh(r,t){xi(r,t)}export{E as FieldError,W as LimitError,p as ProtocolError,V as Refused,St as RequestFailed,L as TickwireError,m as UsageError,Wh as connect,Uh as showNotices};
