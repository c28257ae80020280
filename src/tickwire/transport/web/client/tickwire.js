// The tickwire browser client, built from clients/js. MIT licence.
var U=class extends Error{name="TickwireError"},S=class extends U{name="FieldError"},B=class extends U{name="LimitError"},f=class extends U{name="UsageError"},p=class extends U{name="\
ProtocolError"},Z=class extends U{name="Refused"},Rt=class extends U{name="RequestFailed"};var ht=o=>`drawn ${o}`,Ht=class{constructor(t){this.report=t}report;#t=new Map;muted=!1;add(t,e){return this.#t.set(t,[...this.#t.get(t)??[],e]),()=>{this.#t.set(
t,this.#t.get(t)?.filter(n=>n!==e)??[])}}has(t){return!!this.#t.get(t)?.length}emit(t,...e){for(let n of(this.muted?null:this.#t.get(t))??[])this.guard(()=>n(...e))}guard(t){
try{let e=t();e instanceof Promise&&e.catch(this.report)}catch(e){this.report(e)}}};var Ot={INIT:1,ACCEPT:3,DATA:4},E={PADDING:0,PING:1,ACK:2,CLOSE:3,SEGMENT:6,MESSAGE:7,FRAGMENT:8},zt={RELIABLE:0,UNRELIABLE:1,NEWEST:2,TRACKED:3},dt=["closed","\
timeout","kicked","refused","full","version","schema","key","protocol","limit","too_slow","replaced","seat_lost","shutdown","error","desync","no_match","moved",
"reloading"],Pn=1024,_n=11,cn=48,J=20,Gt=1e4,In={datagram_bytes:1200,unreliable_bytes:64*1024,reliable_to_client_bytes:512*2**20,reliable_to_server_bytes:16*2**
20,unacknowledged_bytes:8*2**20,before_login_bytes:4096,nesting:32,calls_per_s:2e3,timeout_s:10,resume_s:30,login_s:30};var tt=new TextEncoder,st=new TextDecoder("utf-8",{ignoreBOM:!0});function ut(o){return Uint8Array.from(o.match(/../g)??[],t=>Number.parseInt(t,16))}function Yt(o,t){
return t.every((e,n)=>o[n]===e)}function mt(o){return new DataView(o.buffer,o.byteOffset,o.length)}var x=class{length=0;#t=new Uint8Array(64);#e(t){if(this.length+
t>this.#t.length){let e=new Uint8Array(Math.max(2*this.#t.length,this.length+t));e.set(this.#t),this.#t=e}return this.length+=t,this.length-t}byte(t){let e=this.#e(
1);return this.#t[e]=t,this}bytes(t){let e=this.#e(t.length);return this.#t.set(t,e),this}view(t){let e=this.#e(t);return new DataView(this.#t.buffer,e,t)}varint(t){
let e=t;for(;e>=128;e=Math.floor(e/128))this.byte(e%128+128);return this.byte(e)}sized(t){return this.varint(t.length).bytes(t)}finish(){return this.#t.subarray(
0,this.length)}},H=class{constructor(t,e=0){this.data=t;this.position=e}data;position;get left(){return this.data.length-this.position}byte(){if(this.left<1)throw new p(
"sent a frame that is cut short");return this.data[this.position++]}take(t){if(t>this.left)throw new p("sent a frame that is cut short");return this.position+=t,
this.data.subarray(this.position-t,this.position)}varint(){let t=0;for(let e=0;e<56;e+=7){let n=this.byte();if(t+=(n&127)*2**e,n<128)return t}throw new p("sent \
a number longer than 8 bytes")}sized(){return this.take(this.varint())}};function Pt(o){return Array.from(o,t=>t.toString(16).padStart(2,"0")).join("")}function Vt(o,t){let e=new WebSocket(o),n=setTimeout(()=>e.close(),5e3);e.binaryType="arraybuffer",e.onmessage=({data:s})=>t.received(new Uint8Array(s)),e.onclose=
({code:s})=>{clearTimeout(n),t.lost(`the WebSocket to ${o} closed with code ${s}`)},e.onopen=()=>{clearTimeout(n),t.opened({transport:"websocket",reliable:!0,send(s){
e.readyState===e.OPEN&&e.bufferedAmount<1048576&&e.send(s)},close:()=>e.close()})}}var Ks=1,Cn=18,Hs=7770,zs=8,Gs=64;function Ln(o){return o.normalize("NFKC").replace(/[^\p{L}\p{N}]/gu,"").toUpperCase()}function Dn({url:o,code:t}){if(!o?.startsWith(
"relay://"))return null;if(t!=null&&typeof t!="string")throw new f("code must be a string");let{hostname:e,pathname:n,searchParams:s}=new URL(o.replace(/^relay/,
"ws")),i=/^relay:\/\/[^/?#]*:(\d+)([/?#]|$)/.exec(o)?.[1],r=s.get("ws")?.replace(/#.*/,"")??`ws://${e}:${i||Hs}`;if(!/^wss?:\/\/[^/]/.test(r))throw new f("a rel\
ay's ?ws= takes a ws:// or wss:// URL");let a=Ln(decodeURIComponent(n));if(!a&&t==null)throw new f("a relay needs the host's code: give code");let l=[...Ln(t??"")].
slice(0,Gs).join(""),c=[...a||l].slice(0,zs).join("");return{socketUrl:r,hostCode:c,matchCode:[l,a].find(h=>h&&h!==c)??null}}function Nn({socketUrl:o,hostCode:t}){
let e=Uint8Array.of(Cn,...tt.encode(JSON.stringify({version:Ks,code:t}))),n=!1;return s=>{let i,r="awaited",a=(l,c)=>{let h=n&&l.cause==="no_match";s.lost(h?{text:"\
the host has gone",cause:"timeout"}:l,!c&&!n)};Vt(o,{opened(l){i=l,l.send(e)},received(l){if(r==="in")return s.received(l);if(r==="out")return;let{cause:c=0,text:h,
again:d=!1}=Ys(l);if(r=h?"out":"in",h)return i.close(),a({text:h,cause:dt[c]??"closed"},d);n=!0,s.opened({...i,reliable:!1,relayed:!0})},lost(l){r!=="out"&&s.lost(
{text:"the relay does not answer",cause:"timeout",detail:String(l)})}})}}function Ys(o){try{let t=o[0]===Cn&&JSON.parse(st.decode(o.subarray(1)));if(typeof t.text==
"string")return t}catch{}return{cause:dt.indexOf("protocol"),text:"what answers at the relay's address is not a relay"}}var Vs=2500,Xs=512,qs=100,_t=256;async function Wn(o,t){if(typeof WebTransport>"u")throw new Error("there is no WebTransport here; it needs a recent browser, an\
d a page from https or localhost");let[e,n]=o.replace(/^wt:/,"https:").split("#key="),s=new WebTransport(e,n?{serverCertificateHashes:[{algorithm:"sha-256",value:ut(
n)}]}:{}),i=s.closed.then(()=>"the WebTransport session was closed",String),r=setTimeout(()=>s.close(),Vs);await s.ready.finally(()=>clearTimeout(r));let a=Object.
assign(s.datagrams,{incomingHighWaterMark:_t,incomingMaxBufferedDatagrams:_t,outgoingHighWaterMark:_t,outgoingMaxBufferedDatagrams:_t}),l=(a.createWritable?.()??
a.writable).getWriter();t.opened({transport:"webtransport",reliable:!1,send(h){(l.desiredSize??-1/0)>-_t&&l.write(h).catch(Un)},close(h){h&&h.length<=Xs?s.close(
{closeCode:0,reason:Pt(h)}):s.close()}});let c=Js(a.readable.getReader(),t).catch(Un);i.then(async h=>{await Promise.race([c,new Promise(d=>setTimeout(d,qs))]),
t.lost(h)})}async function Js(o,t){for(let e=await o.read();!e.done;e=await o.read())t.received(e.value)}function Un(){}var Qs=2e3,Fn=["auto","webtransport","websocket"],Zs=/^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;function Bn(o,t=null){let{url:e=globalThis.location?.origin,
transport:n="auto"}=o;if(!Fn.includes(n))throw new f(`transport is one of ${Fn.join(", ")}, not ${n}`);if(!/^(https?|wss?|wt|relay):\/\/[^/]/.test(e))throw new f(
`url must start with http://, https://, ws://, wss://, wt:// or relay://, not ${e}`);if(t&&n==="webtransport")throw new f("a relay takes pages only by WebSocket");
let s=t?.socketUrl??e,i=new URL(s.replace(/^ws/,"http").replace(/#.*/,"")),r=/^(https|wss|wt):/.test(s)||Zs.test(i.hostname),a=o.token?"the token":o.options?.reservation?
"the reservation's ticket":"";if(a&&!r&&!e.endsWith("#key=any"))throw new f(`${i.origin} does not prove who it is, so anyone on the way could take ${a}; use ${t?
"a relay whose url has ?ws=wss://, which has":"https:// or wss://, which have"} TLS, or end the url in #key=any to accept whoever answers`);if(!r&&globalThis.location?.
protocol==="https:")throw new f(`browsers do not let a page from https:// dial ${i.host} without TLS; it needs wss://`);return t?Nn(t):ti(i,e.startsWith("wt:")?
e:null,n)}function ti(o,t,e){let n=e!=="webtransport"&&!t,s=!1;async function i(r){let{webtransport:a,refusal:l}=t?{webtransport:t,refusal:""}:await ei(o);if(l)
return r.lost(l,!0);if(!n||a&&e==="auto"&&!s)try{if(!a)throw new Error(`${o} offers no WebTransport`);return s=!0,await Wn(a,{...r,received(c){s=!1,r.received(c)}})}catch(c){
if(!n)throw c}Vt(o.href.replace(/^http/,"ws"),r)}return r=>{i(r).catch(a=>r.lost(String(a)))}}async function ei(o){try{let t=`${o.origin}${o.pathname.replace(/\/$/,
"")}/tickwire.json`,e=globalThis.location?`?origin=${encodeURIComponent(location.origin)}`:"",n=await fetch(t+e,{signal:AbortSignal.timeout(Qs)}),s=await n.text();
return n.status===403&&s.includes("?origins=")?{refusal:s.trim()}:{...JSON.parse(s)}}catch{return{}}}var jn=["owner","everyone","nobody"],Xt=class{revision=0;#t=new Map;#e=new WeakMap;#n=new Set;add(t,e){this.#t.set(t,{...this.#t.get(t),...e}),this.#e=new WeakMap,
this.revision++}of(t){if(!this.#e.has(t)){let e=t.lineage.flatMap(n=>this.#t.get(n)??[]).reverse();this.#e.set(t,e.length?Object.assign({},...e):null)}return this.#e.
get(t)??null}warnOfMissing({name:t,controls:e}){this.#n.has(t)||(this.#n.add(t),console.warn(`tickwire: the server expects this client to predict ${t}, so it do\
es not rewind it for hits. It is drawn in the past until you call client.predict("${t}", { ${e?"simulate":"step"} }); or declare the class with predicted_by="no\
body".`))}};function $n(o){if(typeof o=="function")return{simulate:o};if(typeof o!="object"||!o)throw new f("predict takes a function, or { simulate, step }");let t=Object.
entries(o).filter(([,e])=>e!==void 0);for(let[e,n]of t)if(e==="simulate"||e==="step"){if(typeof n!="function")throw new f(`${e} must be a function`)}else{if(e!==
"predictedBy")throw new f(`predict has no option ${e}; it has simulate, step, predictedBy`);if(!jn.includes(n))throw new f(`predictedBy is one of ${jn.join(", ")}\
, not ${n}`)}return Object.fromEntries(t)}function Kn(o,t,{simulate:e}){let n=o.under(t);if(e&&!n.some(({controls:s})=>s))throw new f(`${t} has no simulate meth\
od`);if(!e&&!n.some(({predicted:s})=>s.length))throw new f(`${t} has no field with predicted=True, so nothing of it runs ahead`)}var qt=new DataView(new ArrayBuffer(8));function z(o){return Number.isSafeInteger(Number(o))?Number(o):o}function Jt(o){return qt.setBigInt64(0,BigInt(o)),qt.getFloat64(
0)}function Hn(o){return qt.setFloat64(0,o),z(qt.getBigInt64(0))}var Yn=256,ft=class{constructor(t){this.value=t}value};function w(o,t=new x){return hn(t,o,0),t.finish()}function O(o){let t=new H(o),e=Vn(t,0);if(t.left)throw new p(
"sent bytes after the end of a message");return e}function hn(o,t,e){if(e>Yn)throw new S("a value is nested too deeply to be sent");if(t==null)o.byte(192);else if(typeof t==
"boolean")o.byte(t?195:194);else if(typeof t=="bigint"||Number.isSafeInteger(t)&&!Object.is(t,-0))ni(o,BigInt(t));else if(typeof t=="number"||t instanceof ft)o.
byte(203).view(8).setFloat64(0,t instanceof ft?t.value:t);else if(typeof t=="string"){let n=tt.encode(t);Qt(o,n.length,32,160,217,218).bytes(n)}else if(t instanceof
Uint8Array)Qt(o,t.length,0,0,196,197).bytes(t);else if(Array.isArray(t)){Qt(o,t.length,16,144,0,220);for(let n of t)hn(o,n,e+1)}else if([Object.prototype,null].
includes(Object.getPrototypeOf(t))){let n=Object.entries(t);Qt(o,n.length,16,128,0,222);for(let s of n.flat())hn(o,s,e+1)}else throw new S(`${String(t)} is not \
plain data, so it cannot be sent`)}function Qt(o,t,e,n,s,i){return t<e?o.byte(n+t):t<256&&s?o.byte(s).byte(t):t<65536?o.byte(i).view(2).setUint16(0,t):(o.byte(i+
1),o.view(4).setUint32(0,t)),o}function ni(o,t){if(t>=-32n&&t<128n){o.byte(Number(t)&255);return}let e=t<0n?BigInt.asIntN:BigInt.asUintN,n=[8,16,32,64].findIndex(
s=>e(s,t)===t);if(n<0)throw new S(`${t} does not fit in 64 bits`);o.byte((t<0n?208:204)+n);for(let s=(8<<n)-8;s>=0;s-=8)o.byte(Number(t>>BigInt(s)&0xffn))}function Vn(o,t){
if(t>Yn)throw new p("sent a value that is nested too deeply");let e=o.byte(),n=s=>Number(zn(o,s,!1));if(e<128)return e;if(e<144)return Gn(o,e-128,t);if(e<160)return dn(
o,e-144,t);if(e<192)return st.decode(o.take(e-160));if(e>=224)return e-256;if(e===192)return null;if(e===194||e===195)return e===195;if(e>=196&&e<=198)return new Uint8Array(
o.take(n(e-196)));if(e===202)return mt(o.take(4)).getFloat32(0);if(e===203)return mt(o.take(8)).getFloat64(0);if(e>=204&&e<=211)return zn(o,e&3,e>=208);if(e>=217&&
e<=219)return st.decode(o.take(n(e-217)));if(e===220||e===221)return dn(o,n(e-219),t);if(e===222||e===223)return Gn(o,n(e-221),t);throw new p(`sent the MessageP\
ack type ${e}, which this client does not read`)}function zn(o,t,e){let n=mt(o.take(1<<t));return t===0?e?n.getInt8(0):n.getUint8(0):t===1?e?n.getInt16(0):n.getUint16(
0):t===2?e?n.getInt32(0):n.getUint32(0):z(e?n.getBigInt64(0):n.getBigUint64(0))}function dn(o,t,e){if(t>o.left)throw new p("sent a message that is cut short");return Array.
from({length:t},()=>Vn(o,e+1))}function Gn(o,t,e){let n=dn(o,2*t,e);return Object.fromEntries(Array.from({length:t},(s,i)=>[String(n[2*i]),n[2*i+1]]))}var pt=()=>null,yt=64;function It([o,t]=[0,yt],e=1){return[o+e,t]}var I=class{constructor(t){this.label=t}label;toWire(t){return t}fromWire(t,e){return this.check(
t)}wrong(t,e){let n=typeof e=="object"&&e?Object.prototype.toString.call(e):String(e);throw new S(`${this.label} must be ${t}, not ${typeof e} ${n.slice(0,40)}`)}checkLength(t,e=1/0){
if(t>e)throw new S(`${this.label} has length ${t}, above its max_length of ${e}`)}};function g(o,t){if(o===t)return!0;if(typeof o!="object"||typeof t!="object"||
!o||!t)return!1;if(Symbol.iterator in o&&Symbol.iterator in t){let[e,n]=[[...o],[...t]];return e.length===n.length&&e.every((s,i)=>g(s,n[i]))}return[o,t].every(
e=>e.constructor===Object)&&g(Object.entries(o),Object.entries(t))}var Lt=class extends I{constructor(e,n){super(e);this.type=n}type;zero(){return new Uint8Array}check(e){return e instanceof Uint8Array||this.wrong("a Uint8Array",
e),this.checkLength(e.length,this.type.max_length),new Uint8Array(e)}},Zt=class extends Lt{zero(){return""}check(t){return typeof t!="string"&&this.wrong("a str\
ing",t),t.length>(this.type.max_length??1/0)&&this.checkLength([...t].length,this.type.max_length),t}},it=class{},rt=class extends I{constructor(e,n){super(e);this.
target=n}target;zero(){return null}check(e){return e===null||e instanceof it&&e.$is(this.target)?e:this.wrong(`a ${this.target} or null`,e)}toWire(e){return e instanceof
it&&e.alive?Math.max(e.id,0):0}fromWire(e,n){return e?n(e,this.target==="Player"):null}},te=class extends I{constructor(e,n){super(e);this.values=n}values;zero(){
return this.values[0]}check(e){return this.values.includes(e)?e:this.wrong(`one of ${this.values.join(", ")}`,e)}toWire(e){return this.values.indexOf(e)}fromWire(e){
return this.check(this.values[e])}};var et=class extends I{constructor(e,n,s){super(e);this.item=n;this.maxLength=s}item;maxLength;itemsOf(e){return Array.isArray(e)||e instanceof Set?[...e]:this.
wrong("an array or a Set",e)}build(e){return e}zero(){return this.build([])}check(e,n){let s=this.itemsOf(e);return this.checkLength(s.length,this.maxLength),this.
build(s.map(i=>this.item.check(i,It(n))))}toWire(e){return this.itemsOf(e).map(n=>this.item.toWire(n))}fromWire(e,n){return this.build(e.map(s=>this.item.fromWire(
s,n)))}},ee=class extends et{build(t){return new Set(this.item instanceof rt?t.filter(Boolean):t)}},ne=class extends et{constructor(e,n,s,i){super(e,new Ct(e,[n,
s]),i);this.key=n}key;check(e,n){return super.check(e,It(n,-1))}itemsOf(e){return e instanceof Map?[...e]:this.wrong("a Map",e)}build(e){let n=e;return new Map(
this.key instanceof rt?n.filter(([s])=>s):n)}},Ct=class extends I{constructor(e,n){super(e);this.kinds=n}kinds;zero(){return this.kinds.map(e=>e.zero())}check(e,n){
let s=this.kinds.length;return(!Array.isArray(e)||e.length!==s)&&this.wrong(`an array of ${s} values`,e),this.kinds.map((i,r)=>i.check(e[r],It(n)))}toWire(e){return this.
kinds.map((n,s)=>n.toWire(e[s]))}fromWire(e,n){return this.kinds.map((s,i)=>s.fromWire(e[i],n))}},se=class extends I{constructor(e){super(e.label);this.kind=e}kind;zero(){
return null}check(e,n){return e===null?null:this.kind.check(e,n)}toWire(e){return e===null?null:this.kind.toWire(e)}fromWire(e,n){return e===null?null:this.kind.
fromWire(e,n)}},bt=class extends I{constructor(e,n,s=!1){super(e);this.name=e;this.fields=n;this.recursive=s}name;fields;recursive;#t(e){return Object.fromEntries(
this.fields.map((n,s)=>[n.name,e(n,s)]))}zero(){return this.#t(e=>e.default())}check(e,n){(typeof e!="object"||!e||Symbol.iterator in e)&&this.wrong("an object",
e);let[s,i]=It(n);if(this.recursive&&s>Math.min(i,yt))throw new B(`${this.label} is nested too deeply, over the limit nesting=${Math.min(i,yt)}`);let r=this.fields.
map(l=>l.name),a=Object.keys(e).find(l=>l!=="$type"&&!r.includes(l));if(a)throw new S(`${this.label} has no field ${a}; it has ${r.join(", ")}`);return this.#t(
l=>{let c=Object.hasOwn(e,l.name)?e[l.name]:void 0;return c===void 0&&!this.recursive?l.default():l.kind.check(c===void 0?l.default():c,[s,i])})}toWire(e){return this.
fields.map(({name:n,kind:s})=>s.toWire(e[n]))}fromWire(e,n){return this.#t(({kind:s},i)=>s.fromWire(e[i],n))}},ie=class extends I{constructor(e,n,s=0){super(e);
this.choices=n;this.zeroPosition=s}choices;zeroPosition;#t(e){let n=this.choices.map(({name:i})=>i),s=n.indexOf(e?.$type??"");return s<0?this.wrong(`an object w\
hose $type is one of ${n.join(", ")}`,e):s}zero(){return this.check({$type:this.choices[this.zeroPosition].name})}check(e,n){let s=this.choices[this.#t(e)];return{
$type:s.name,...s.check(e,n)}}toWire(e){let n=this.#t(e);return[n,this.choices[n].toWire(e)]}fromWire(e,n){let[s,i]=e;return{$type:this.choices[s].name,...this.
choices[s].fromWire(i,n)}}};function M(o,t,e){return Math.min(Math.max(o,t),e)}function $(o){return[...o].sort((t,e)=>t-e)}function W(o,t,e){o.push(t)>e&&o.shift()}function A(o,t){return o.
reduce((e,n,s)=>e+n*t[s],0)}function wt(o){let t=Math.sqrt(A(o,o))||1;return o.map(e=>e/t)}var si=2**52,ii=["x","y","z","w"],G=class extends I{size=1;toWords(t){return[this.toWire(t)]}fromWords(t,e){return this.fromWire(t[e],pt)}},re=class extends G{zero(){
return!1}check(t){return typeof t=="boolean"||t===0||t===1?!!t:this.wrong("a boolean",t)}toWords(t){return[Number(t)]}};function Xn(o,t,e,n,s){if(e>=n&&e<=s)return e;
let[i,r]=e>s?["above its max",t.max]:["below its min",t.min];if(r===void 0)throw new S(`${o} is ${e}, too far from zero to be sent`);if(!t.clamp)throw new S(`${o}\
 is ${e}, ${i} of ${r}`);return r}var ri=o=>typeof o=="number"?o:z(o),oe=class extends G{constructor(e,n){super(e);this.type=n;this.#t=[n.min,n.max].every(s=>Number.
isSafeInteger(s??0))?ri:BigInt}type;#t;zero(){let{min:e=0,max:n=0}=this.type;return e>0?this.#t(e):this.#t(n>=0?0n:n)}check(e){typeof e!="bigint"&&!Number.isInteger(
e)&&this.wrong("a whole number",e);let{min:n=-(2n**63n),max:s=2n**63n-1n}=this.type,i=Xn(this.label,this.type,e,n,s);if(typeof i=="number"&&!Number.isSafeInteger(
i))throw new S(`${this.label} is ${i}, which a number may have rounded; give it as a bigint`);return this.#t(i)}toWire(e){return z(BigInt(e))}},Y=class extends G{constructor(e,n){
super(e);this.type=n;let s=n.step?1/n.step:0;this.scale=Math.abs(s-Math.round(s))<=1e-12*s?Math.round(s):s;let i=n.step?si*n.step:Number.MAX_VALUE;this.low=Number(
n.min??-i),this.high=Number(n.max??i),this.#t=Math.floor(this.low*this.scale+1e-9)+0,this.#e=Math.ceil(this.high*this.scale-1e-9)+0,this.isRotation=n.type==="qu\
at"}type;scale;low;high;isRotation;#t;#e;zero(){return this.join(this.isRotation?[0,0,0,1]:Array(this.size).fill(M(0,this.low,this.high)))}check(e){let n=this.split(
e).map(i=>(Number.isFinite(i)||this.wrong(this.size>1?"made of finite numbers":"a finite number",i),Number(Xn(this.label,this.type,i,this.low,this.high))));if(!this.
isRotation)return this.join(n);let s=A(n,n);if(!s)throw new S(`${this.label} is all zeros, which is no rotation`);return this.join(Math.abs(s-1)<1e-9?n:wt(n))}#n(e){
return this.scale?e>=this.high?this.#e:e<=this.low?this.#t:Math.floor(e*this.scale+.5):e}#s(e){if(!this.scale)return[...e];let n=e.map(s=>s>=this.#e?this.high:s<=
this.#t?this.low:s/this.scale);return this.isRotation?wt(n):n}toWire(e){let n=this.split(e).map(s=>this.#n(s));return this.size>1?n:n[0]}fromWire(e){return this.
join(this.#s((this.size>1?e:[e]).map(Number)))}toWords(e){return this.split(e).map(n=>this.scale?this.#n(n):Hn(n))}components(e,n){return this.#s(e.slice(n,n+this.
size).map(this.scale?Number:Jt))}fromWords(e,n){return this.join(this.components(e,n))}},ae=class extends Y{split(t){return[t]}join(t){return t[0]}},gt=class extends Y{constructor(e,n,s){
super(e,n);this.size=s}size;split(e){if(Array.isArray(e)&&e.length===this.size)return e;let n=ii.slice(0,this.size);return(typeof e!="object"||!e||Array.isArray(
e))&&this.wrong(`{${n}}`,e),n.map(s=>e[s])}join([e,n,s,i]){return this.size===2?{x:e,y:n}:this.size===3?{x:e,y:n,z:s}:{x:e,y:n,z:s,w:i}}},le=class extends G{constructor(e,n){
super(e);this.type=n;this.#t=new Map(Object.entries(n.members))}type;#t;zero(){return this.type.flags?[]:[...this.#t.keys()][0]}check(e){return this.fromWire(this.
toWire(e))}#e(e){return this.#t.get(e)??this.wrong(`one of ${[...this.#t.keys()].join(", ")}`,e)}toWire(e){return this.type.flags?(Array.isArray(e)||this.wrong(
`an array of ${this.type.name} names`,e),z(e.reduce((n,s)=>n|BigInt(this.#e(s)),0n))):this.#e(e)}fromWire(e){let n=[...this.#t];return this.type.flags?n.filter(
([,s])=>BigInt(s)&BigInt(e)).map(([s])=>s):n.find(([,s])=>s===e)?.[0]??this.wrong(`a member of ${this.type.name}`,e)}};function ce(o,t,e=[]){let n=s=>ce(o,s,e);switch(t.type){case"bool":return new re(o);case"int":return new oe(o,t);case"float":return new ae(o,t);case"vec2":return new gt(
o,t,2);case"vec3":return new gt(o,t,3);case"quat":return new gt(o,t,4);case"enum":return new le(o,t);case"literal":return new te(o,t.values);case"str":return new Zt(
o,t);case"bytes":return new Lt(o,t);case"reference":return new rt(o,t.target);case"list":case"tuple":return new et(o,n(t.item),t.max_length);case"set":case"froz\
enset":return new ee(o,n(t.item),t.max_length);case"dict":return new ne(o,n(t.key),n(t.value),t.max_length);case"fixed":return new Ct(o,t.items.map(n));case"opt\
ional":return new se(n(t.item));case"struct":return Dt(t.name,t.fields,t.linked);case"link":return e[t.to];case"choice":return new ie(o,t.items.map(n),t.zero);default:
throw new p(`declares ${o} as ${t.type}, which this client does not know; update it`)}}function Dt(o,t,e){let n=[{name:o,fields:t},...e??[]].map(i=>({...i,made:[]})),
s=n.map(i=>new bt(i.name,i.made,!!e));for(let i of n)i.made.push(...Object.entries(i.fields).map(r=>un(i.name,...r,s)));return s[0]}function un(o,t,e,n=[]){let s=ce(
`${o}.${t}`,e,n),i=e.default===void 0?void 0:O(ut(e.default));return{name:t,kind:s,press:e.press??!1,default:()=>i===void 0?s.zero():s.fromWire(i,pt)}}function mn({
type:o,item:t,key:e,value:n,items:s=[],fields:i={},linked:r=[]}){let a=[t,e,n,...s,...Object.values(i),...r];return o==="reference"||a.some(l=>l&&mn(l))}var P={PREDICTORS:0,INPUT:1,SEED:2,SIZE:3},qn=-1,R={OWNER:1,EVERYONE:2,NOBODY:3},fn=class{constructor(t,e,n){this.name=t;this.number=n;this.lineage=[t,...e.bases],
this.controls=e.controls&&Dt(e.controls.name,e.controls.fields,e.controls.linked),this.#e([0,0]);let s=0;for(let[i,r]of Object.entries(e.fields)){let a=un(t,i,r),
{kind:l}=a,c=l instanceof G?this.#e(l.toWords(a.default())):this.#t(s++,0),{smooth:h=!1,predicted:d=!1}=r,u=mn(r);i.startsWith("_")||this.fields.push({...a,...c,
smooth:h,predicted:d,refers:u,shadow:-1}),i==="_controls"&&(this.forwarded=c.first)}if(this.smooth=this.fields.filter(i=>i.smooth),this.predicted=this.fields.filter(
i=>i.predicted),this.controls||this.predicted.length){this.exact=this.defaults.length;let i=P.SIZE;for(let r of this.predicted)r.kind instanceof Y&&r.kind.scale&&
(r.shadow=this.exact+i,i+=r.size);this.#e(Array(i).fill(0))}this.calls=Object.entries(e.calls).map(([i,r],a)=>({name:i,number:a,route:r.route,reliable:r.reliable,
toServer:r.route==="server"||r.route==="request",parameters:Dt(`${t}.${i}`,r.arguments),required:[...Object.values(r.arguments),{default:""}].findIndex(l=>"defa\
ult"in l),result:r.result?ce(`the result of ${t}.${i}`,r.result):null}))}name;number;lineage;parts=[];fields=[];smooth;predicted;forwarded=-1;defaults=[];exact=-1;controls;calls;#t(t,e){
let n={number:this.parts.length,first:t,size:e};return this.parts.push(n),n}#e(t){return this.#t(this.defaults.push(...t)-t.length,t.length)}},he=class{constructor(t,e){
this.game=t;let{actors:n,messages:s,history:i}=e.services.replication;this.layouts=Object.entries(n).map((r,a)=>new fn(...r,a)),this.messages=Object.entries(s).
map(([r,a])=>Dt(r,a.fields,a.linked)),this.depth=i,this.classBits=32-Math.clz32(Math.max(this.layouts.length-1,0));for(let{controls:r}of this.layouts)r&&!this.inputs.
some(({name:a})=>a===r.name)&&this.inputs.push(r)}game;layouts;messages;inputs=[];depth;classBits;under(t){let e=this.layouts.filter(({lineage:n})=>n.includes(t));
return e.length?e:ot(this.game,"actor class",t,this.layouts)}message(t){return this.messages.find(e=>e.name===t)??ot(this.game,"message",t,this.messages)}};function ot(o,t,e,n){
let s=n.map(i=>i.name).join(", ")||"none";throw new f(`${o} has no ${t} ${e}; it has ${s}`)}function _({words:o}){let t=Number(o[0]),e=t%2**20;return{possessed:(e&1)===1,interval:(e>>1&2047)+1,teleports:e>>12,ownerId:(t-e)/2**20}}var kt=class{constructor(t,e){
this.depth=t;this.losses=e}depth;losses;versions=[];get newest(){return this.versions[this.versions.length-1]}find(t){let e=this.versions.length-1;for(;e>=0&&this.
versions[e].tick>t;)e--;return e}madeAt(t){let e=this.versions[this.find(t)];return e?.tick===t?e:void 0}confirm(t,e){let n=this.madeAt(t);return n&&(n.heldUntil=
Math.max(n.heldUntil,e)),n!==void 0}store(t){let e=this.find(t.tick);e<0&&this.versions.length||(this.versions.splice(e+1,0,t),this.versions.length>this.depth&&
this.versions.shift())}};function pn(o,t,e,n){let s=o.flag(),i=s&&!o.flag(),r=t-o.count()+1;if(i)return n?.confirm(r,t)??!0;let a=s?1/0:r-o.count(),l=s?n?.newest:
n?.madeAt(a),c=s?null:e.parts.map(()=>o.flag()),h=n!==void 0&&(s||l!==void 0),d={tick:r,heldUntil:t,words:[],objects:[],hidden:[]};return e.parts.forEach(({first:u,
size:m},b)=>{let y=c?c[b]:o.flag(),v=(y?!s:!s||o.flag())?l:void 0;d.hidden[b]=!y&&(v?.hidden[b]??!0);for(let q=u;q<u+m;q++)d.words[q]=y?o.word(v?.words[q]??0):(v?.
words??e.defaults)[q];if(m)return;let N=y?o.bytes():null;d.objects[u]=N&&h?oi(e,u,v?.objects[u],N):v?.objects[u]}),!n||n.confirm(r,t)?!0:(h&&n.store(d),h)}function oi(o,t,e,n){
return o.fields.find(({first:i,size:r})=>!r&&i===t)?.kind instanceof et?ai(e??[],O(n)):O(n)}function ai(o,t){return t.flatMap(([e,n=0])=>{if(Array.isArray(e))return e;
if(!(e>=0&&n>=0&&e+n<=o.length))throw new p("sent a malformed edit");return o.slice(e,e+n)})}var Nt=(o,t)=>`change ${o}.${t}`,de=class{constructor(t,e){this.population=t;this.handlers=e}population;handlers;mine=new Set;#t=new Map;#e=new Set;#n=[];#s=[];flush(){
let{touched:t}=this.population,e=new Set([...this.#e,...t]);t.clear(),this.publish([...e]),this.#i(this.#n,!0)}flushHeld(){this.#i(this.#s,!1)}#i(t,e){for(let[n,
s,i]of t.splice(0)){if(!n.alive)continue;let r={[s.name]:n.confirmed[s.name]},a=e&&!(s.predicted&&this.population.hooks?.isShownAhead(n));for(let l of n.layout.
lineage){let[c,h]=[Nt(l,s.name),[n.actor,i]];a&&this.population.hooks?.whenDrawn(n,n.history.newest.tick,c,h,r),this.handlers.emit(c,...h)}}}publish(t){let e=t.
map(({link:n})=>n);for(let n of t)this.#r(n);for(let[n,s]of t.entries())this.population.hooks?.updated(s,e[n])}#r(t){let{shown:e,confirmed:n,history:s,layout:i}=t,
r=s.newest,a=this.#e.delete(t);if(r===e&&!a)return;t.shown=r,t.link=_(r),t.parentId=Number(r.words[1]),t.isMine?this.mine.add(t):this.mine.delete(t);let l=!e||a||
r.objects.some((h,d)=>h!==e.objects[d]);l&&this.#a(t);let c=this.#o(t);for(let h of i.fields){let d=n[h.name],u=!e||li(h,e,r);if(!(u||h.shadow>=0||l&&!h.size&&h.
refers))continue;let m=ci(h,r,i.exact,c);if(e&&!h.size&&g(d,m))continue;n[h.name]=m;let b=t.held&&h.predicted;b?t.relinked||=h.refers:t.values[h.name]=m,e&&(u||
!h.size)&&(b?this.#s:this.#n).push([t,h,d])}}#o(t){return(e,n)=>{let s=n?-e:e;return t.targets.add(s),this.#t.set(s,(this.#t.get(s)??new Set).add(t)),this.population.
find(e,n)}}#a(t){for(let e of t.targets){let n=this.#t.get(e);n?.delete(t)&&!n.size&&this.#t.delete(e)}t.targets.clear()}cameOrWent(t,e){for(let n of this.#t.get(
e?-t:t)??[])this.#e.add(n)}forget(t){this.#a(t),this.mine.delete(t),this.#e.delete(t),this.cameOrWent(t.id,!1)}};function li({first:o,size:t},e,n){if(!t)return e.
objects[o]!==n.objects[o];for(let s=o;s<o+t;s++)if(e.words[s]!==n.words[s])return!0;return!1}function ci(o,{words:t,objects:e},n,s){let{kind:i,first:r,size:a,shadow:l}=o;
return a?l<0||!t[n+P.PREDICTORS]?i.fromWords(t,r):i.join(t.slice(l,l+a).map(Jt)):e[r]===void 0?o.default():i.fromWire(e[r],s)}var ue=class extends it{constructor(e,n){super();this.id=e;this.name=n}id;name;alive=!0;connected=!0;$is(e){return e==="Player"}},vt=class{constructor(t,e,n,s){
this.id=t;this.layout=e;this.spawnedAt=n;this.around=s;this.actor=new me(this)}id;layout;spawnedAt;around;actor;history=new kt(0);values={};confirmed={};shown=null;link=_(
{words:[0]});parentId=0;targets=new Set;held=!1;seed=0;relinked=!1;alive=!0;smoothed=null;get isMine(){return this.link.ownerId===this.around.playerId()}get isPawn(){
return this.link.possessed&&this.layout.controls!==null}get isDriven(){return this.isPawn&&this.isMine}exact(t){return this.layout.exact<0?0:Number(this.shown?.
words[this.layout.exact+t]??0)}get isConcluded(){return this.exact(P.INPUT)===qn}get isMeantToBePredicted(){let t=this.exact(P.PREDICTORS);return t===R.EVERYONE||
t===R.OWNER&&this.isMine}},L=Symbol("entity"),hi=[null,"owner","everyone","nobody"],Jn=new WeakMap;function Qn(o){if(!(o instanceof me))throw new f(`expected an\
 actor, not ${o}`);return o[L]}function di(o){let t=n=>({enumerable:!0,get(){return this[L].around.read(this[L],n)},set(s){this[L].around.write(this[L],n,s)}}),
e=Jn.get(o)??{id:{enumerable:!0,get(){return this[L].id}},...Object.fromEntries(o.fields.map(n=>[n.name,t(n)]))};return Jn.set(o,e),e}var me=class extends it{$type;constructor(t){
super(),this.$type=t.layout.name,Object.defineProperty(this,L,{value:t}),Object.defineProperties(this,di(t.layout));for(let e of t.layout.calls.filter(({toServer:n})=>n))
Object.defineProperty(this,e.name,{value:(...n)=>t.around.call(t,e,n)})}$is(t){return t==="Actor"||this[L].layout.lineage.includes(t)}get alive(){return this[L].
alive}get owner(){return this[L].around.find(this[L].link.ownerId,!0)}get role(){let{alive:t,id:e,isDriven:n,isMine:s,held:i}=this[L];return t&&(e<0||n||s&&i)?"\
autonomous":"simulated"}get net(){let t=this[L],{around:e,confirmed:n,parentId:s}=t,i=hi[t.exact(P.PREDICTORS)],r=()=>e.teleport(t);return{parent:e.find(s,!1),confirmed:n,
predictedBy:i,teleport:r}}get smoothed(){let t=this[L],{smooth:e}=t.layout,n=s=>({enumerable:!0,get:()=>t.around.smoothed(t,s)??t.actor[s.name]});return t.smoothed??=
Object.create(t.actor,Object.fromEntries(e.map(s=>[s.name,n(s)]))),t.smoothed}};var k={SPAWN:0,DESPAWN:1,UPDATE:2,CALL:3,MESSAGE:4,REPLY:5,PLAYERS_CAME:6,PLAYERS_LEFT:7,JOINED:8,PLAYERS_STATUS:9,BEAT:10,AT:11,VANISH:12},Zn={ANSWERED:0,REFUSED:1},
ts=5,fe=class{constructor(t,e){this.catalog=t;this.session=e}catalog;session;sent=!1;#t=new Map;#e=0;#n=null;#s=1/0;#i=0;message(t,e,n){let s=this.catalog.message(
t),i=s.toWire(s.check(e,[0,this.session.limits.nesting]));this.#r(k.MESSAGE,[0,this.catalog.messages.indexOf(s),i],n)}call(t,e,n){let{parameters:s}=e;if(n.length>
s.fields.length)throw new S(`${s.name} takes ${s.fields.length} arguments, not ${n.length}`);let i=s.fields.find((c,h)=>h<e.required&&n[h]===void 0);if(i)throw new S(
`${s.name} needs the argument ${i.name}`);let r=Object.fromEntries(n.map((c,h)=>[s.fields[h].name,c])),a=e.route==="request"?++this.#e:0,l=s.toWire(s.check(r,[-1,
this.session.limits.nesting]));return this.#r(k.CALL,[0,t,e.number,l,a],e.reliable),a?new Promise((c,h)=>this.#t.set(a,{call:e,resolve:c,reject:h})):void 0}#r(t,e,n){
let{session:s}=this;if(s.reason)throw new f(`the client is not connected: ${s.reason.text}`);if(s.wish.spectate)throw new f("a spectator sends no calls or messa\
ges");if(this.#n)throw new f(`this actor is gone, since ${this.#n}; get it from the world again`);let i=s.limits.calls_per_s;if(this.#s=Math.min(this.#s+(s.now-
this.#i)*i,i*ts),this.#i=s.now,this.#s<1)throw new B(`${i*ts} calls in a burst is over the limit calls_per_s=${i}`);!n&&!s.connected||(s.channel(n?"stream":"eve\
nts").send(w(e,new x().byte(t))),this.#s--,this.sent=!0)}settle(t,e,n,s){let i=this.#t.get(t);e===Zn.ANSWERED?i?.resolve(i.call.result?.fromWire(n,s)):i?.reject(
new(e===Zn.REFUSED?Z:Rt)(String(n))),this.#t.delete(t)}end(t){this.#n=t;for(let{reject:e}of this.#t.values())e(new Rt(t));this.#t.clear()}};var ui=256,mi=60,es=3;function pe(o,t,e){if(o[0]!==k.AT)return[e,o];if(o.length<=es)throw new p("sent a malformed tick");let n=(o[1]|o[2]<<8|o[3]<<16)-t<<8>>8;return[
t+n,o.subarray(1+es)]}var yn=(o,t)=>`call ${o}.${t}`,bn=o=>`message ${o}`,ye=class{constructor(t,e,n){this.population=t;this.post=e;this.handlers=n;this.publisher=
new de(t,n)}population;post;handlers;publisher;player=null;beat={paused:!1,worldTick:0,networkTick:0};messageTick=0;completeTick=0;#t=0;#e=[];#n=0;#s=0;#i=[];worldTickAt(t){
let{paused:e,worldTick:n,networkTick:s}=this.beat;return e?n:n+t-s}get isStreamBehind(){return this.#s>this.#n}receiveStream(t){this.#e.push(t)}receiveEvent(t,e){
let n=new H(t),s=n.varint();this.#s=Math.max(this.#s,s),this.#i.push({position:s,cameAt:e,data:n.take(n.left)})}apply(t){for(let n of this.#e.splice(0)){for(;this.#i[0]?.
position<=this.#n;)this.#r(this.#i.splice(0,1)[0].data,t);this.#n++;let[s,i]=pe(n,t,this.#t);this.messageTick=this.#t=s,i.length&&this.#o(i)}this.publisher.flush();
let e=this.#i.length>ui;this.#i=this.#i.filter(({position:n,cameAt:s,data:i})=>!this.#r(i,t,n>this.#n,t-s<mi&&!e))}#r(t,e,n=!1,s=!1){let[i,r]=pe(t,e,0);if(this.
messageTick=i,i&&!r.length)return n||(this.completeTick=Math.max(this.completeTick,i)),!(n&&s);if(r[0]!==k.UPDATE&&r[0]!==k.DESPAWN)return this.#o(r,n&&s);if(n&&
r[0]===k.UPDATE)this.population.readUpdate(r.subarray(1)),this.publisher.flush();else if(n)for(let a of this.population.readDespawns(r.subarray(1)).values())a&&
this.population.hooks?.expectEnd(a,i);return!0}clear(){this.player=null,this.#l(this.population.remove(),!1);for(let t of[...this.population.players.keys()])this.#h(
t)}#o(t,e=!1){let[n,s]=[t[0],t.subarray(1)];if(n===k.SPAWN)return this.#a(s),!0;if(n===k.UPDATE){if(this.population.readUpdate(s))return!0;throw new p("sent a l\
arge update against a state that the client does not hold")}return n!==k.PLAYERS_CAME&&this.publisher.flush(),n===k.DESPAWN||n===k.VANISH?(this.#l(this.population.
remove(this.population.readDespawns(s).keys()),n===k.DESPAWN),!0):this.#d(n,O(s),e)}#a(t){let e=this.population.readSpawns(t),n=e.filter(({held:s})=>!s);for(let s of e)
this.publisher.cameOrWent(s.id,!1);this.publisher.publish(e);for(let s of n)this.population.hooks?.arrive(s)}#l(t,e){let n=t.map(({alive:s})=>s);for(let s of t)
s.alive=!1,this.publisher.forget(s);for(let[s,i]of t.entries())this.population.hooks?.depart(i,this.messageTick,n[s],e)}#c(t,e,n){this.population.hooks?.whenDrawn(
t,this.messageTick,e,n),this.handlers.emit(e,...n)}#d(t,e,n){let{population:s,handlers:i}=this,r=!1,a=(l,c)=>{let h=s.find(l,c);return r||=!h,h};switch(t){case k.
MESSAGE:{let l=s.catalog.messages[e[0]],c=l.fromWire(e[1],a);if(n&&r)return!1;this.#c(null,bn(l.name),[c]);break}case k.CALL:{let l=s.entities.get(e[0]);if(!l)return!n;
let c=l.layout.calls[e[1]],h=Object.values(c.parameters.fromWire(e[2],a));if(n&&r)return!1;for(let d of l.layout.lineage)this.#c(l,yn(d,c.name),[l.actor,...h]);
break}case k.REPLY:this.post.settle(e[0],e[1],e[2],a);break;case k.PLAYERS_CAME:for(let[l,c]of e)this.#u(l,c);break;case k.PLAYERS_STATUS:for(let l of e){let c=typeof l==
"number"?Math.abs(l):l[0],h=typeof l=="number"?{connected:l>0}:{name:l[1],connected:l[2]};Object.assign(s.players.get(c)??{},h)}break;case k.PLAYERS_LEFT:for(let l of e)
this.#h(l);break;case k.BEAT:e[2]>=this.beat.networkTick&&(this.beat={paused:e[0],worldTick:e[1],networkTick:e[2]});break;case k.JOINED:this.player=s.players.get(
e[1])??null,this.player&&i.emit("joined",this.player);break;default:throw new p(`sent a message of the unknown kind ${t}`)}return!0}#u(t,e){if(this.population.players.
has(t))return;let n=new ue(t,e);this.population.players.set(t,n),this.publisher.cameOrWent(t,!0),this.handlers.emit("playerJoined",n)}#h(t){let e=this.population.
players.get(t);e&&(e.alive=e.connected=!1,this.population.players.delete(t),this.publisher.cameOrWent(t,!0),this.handlers.emit("playerLeft",e))}};var Et=class{constructor(t,e,n){this.number=t;this.name=e;this.mailroom=n}number;name;mailroom;get flushed(){return!0}unexpected(t){throw new p(`sent a frame of\
 type ${t} on the channel ${this.name}`)}};function C(o,t,e,n=B){if(o>t[e])throw new n(`${o} bytes is over the limit ${e}=${t[e]}`)}var St="bulk",be="bulk.chunks",V={HELLO:0,OFFER:1,NO_SOCKET:2,PROGRESS:3,DONE:4,CANCEL:5},at={SNAPSHOT:1,BLOCK:2,UPLOAD:3};async function ns(o){let t=new Blob([
o]).stream().pipeThrough(new CompressionStream("deflate"));return new Uint8Array(await new Response(t).arrayBuffer())}async function ss(o,t){let e=new Blob([o]).
stream().pipeThrough(new DecompressionStream("deflate")).getReader(),n=0;for(let s=await e.read();!s.done;s=await e.read())t.set(s.value,n),n+=s.value.length;if(n<
t.length)throw new RangeError("too few bytes")}var fi=.25,pi=30,yi=4096,we=class{constructor(t,e){this.session=t;this.chunkBytes=e}session;chunkBytes;#t=new Map;#e=new Set;#n=new Map;#s=Promise.resolve();#i=!1;add([
t,e,n]){let s=this.#t.get(t[1])??this.#r(t);if(!s||s.bitmap[e>>3]&1<<(e&7))return;let i=s.data.subarray(e*this.chunkBytes,(e+1)*this.chunkBytes);if(!(e>=0&&i.length))
throw new p("sent a chunk beyond the end of its payload");s.bitmap[e>>3]|=1<<(e&7),s.missing--,s.inflating++,s.progressAt=this.session.now,this.#s=this.#s.then(
async()=>{try{await ss(n,i),s.inflating--}catch{this.#i=!0}})}#r(t){let[e,n,s,,i]=t;if(e!==at.SNAPSHOT&&e!==at.BLOCK)throw new p(`sent a payload of the kind ${e}`);
if(C(i,this.session.limits,"reliable_to_client_bytes",p),this.#e.has(n))return;if(e===at.SNAPSHOT){let h=this.#n.get(s)??n;if(n<h)return;this.#t.delete(h),this.#n.
set(s,n)}let[r,a]=[Math.ceil(i/this.chunkBytes),this.session.now],[l,c]=[new Uint8Array(i),new Uint8Array(Math.ceil(r/8))];return this.#t.set(n,{label:t,data:l,
bitmap:c,missing:r,inflating:0,progressAt:a,reportedAt:a}),this.#t.get(n)}update(){if(this.#i)throw new p("sent a chunk that does not inflate to its declared si\
ze");let t=this.session.now;for(let[e,n]of this.#t)n.missing?t-n.progressAt>=pi?(this.#t.delete(e),this.#a(V.PROGRESS,e,new Uint8Array)):n.progressAt>n.reportedAt&&
t-n.reportedAt>=fi&&(n.reportedAt=t,this.#a(V.PROGRESS,e,n.bitmap)):n.inflating||this.#o(n)}forget(t){this.#t.delete(t),this.#e.add(t),this.#e.size>yi&&this.#e.
delete(this.#e.values().next().value)}#o({label:[t,e,n],data:s}){this.forget(e),this.#a(V.DONE,e,e),this.session.handlers.emit(t===at.SNAPSHOT?"snapshot":"block",
{id:e,topic:n,data:s})}#a(...t){this.session.channel(St).send(w(t))}};var is=32,rs=1024,bi=128*1024,wi=5,ge=class{constructor(t,e){this.session=t;this.chunkBytes=e}session;chunkBytes;#t=new Map;#e=0;#n=0;add(t,e){if(!(t instanceof
Uint8Array)||!t.length)throw new f("an upload is a Uint8Array, and not empty");if(typeof e!="string"||e.length>is)throw new f(`a topic is a string of at most ${is}\
 characters`);if(C(t.length,this.session.limits,"reliable_to_server_bytes"),this.#t.size>=rs)throw new B(`${rs} uploads are waiting, which is the limit`);let n=[
at.UPLOAD,++this.#e,e,0,t.length];return new Promise((s,i)=>{let r={chunks:[],cursor:0,resolve:s,reject:i};this.#t.set(n[1],r),this.#s(n,new Uint8Array(t)).then(
a=>Object.assign(r,{chunks:a}),a=>this.#t.delete(n[1])&&i(a))})}async#s(t,e){let n=[];for(let s=0;s<e.length;s+=this.chunkBytes){let i=w([t,n.length,await ns(e.
subarray(s,s+this.chunkBytes))]);C(i.length,this.session.limits,"reliable_to_server_bytes"),n.push(i)}return n}update(){let[t]=this.#t.values(),e=this.session.channel(
be);if(!(!t||!e.flushed)){t.cursor===t.chunks.length&&this.session.now-this.#n>=wi&&(t.cursor=0);for(let n=0;n<bi&&t.cursor<t.chunks.length;t.cursor++)e.send(t.
chunks[t.cursor]),n+=t.chunks[t.cursor].length,this.#n=this.session.now}}onDone(t,e){e===null?this.#t.get(t)?.reject(new Z("the server refused the upload")):this.#t.
get(t)?.resolve(e),this.#t.delete(t)}failAll(t){for(let e of this.#t.values())e.reject(new U(t));this.#t.clear()}};var ke=class{outbox;#t;constructor(t,e){this.#t=new we(t,e),this.outbox=new ge(t,e),t.routes.set(be,n=>{n.length&&this.#t.add(O(n))}),t.routes.set(St,n=>{let[s,
i,r]=O(n);s===V.DONE&&this.outbox.onDone(i,r),s===V.CANCEL&&this.#t.forget(i),s===V.OFFER&&(t.channel(St).send(w([V.HELLO,!1])),t.channel(St).send(w([V.NO_SOCKET])))})}update(){
this.#t.update(),this.outbox.update()}};var j=64,gi=1,os=4,ki=1,vi=512,ve=class{constructor(t){this.tickS=t}tickS;#t=[];#e=0;#n=0;#s=0;at(t){let e=this.#t.length-1;for(;e>=0&&this.#t[e][0]>t;)e--;return(this.#t[e]?.[1]??
0)/j}note(t,e){let n=Math.max(Math.round(e*j),0);this.#e=t,!(Math.abs(n-(this.#t.at(-1)?.[1]??1/0))<=gi)&&(W(this.#t,[t,n],vi),this.#s=os)}poll(t){t||(this.#s=os);
let e=this.#s||(this.#e-this.#n)*this.tickS>=ki;if(!(!t||!e||this.#e===this.#n))return this.#n=this.#e,this.#s=Math.max(this.#s-1,0),this.#t.at(-1)}};var Ei=32;function Ut({fields:o},t){return Object.fromEntries(o.map(e=>[e.name,e.press?e.default():t[e.name]]))}var Ee=class{constructor(t,e,n){this.inputs=t;this.
depth=e;this.directory=n}inputs;depth;directory;activeTick=0;confirmedTick=0;#t=null;#e={};#n=null;#s=[];#i=new Map;#r=new Map;#o=0;get held(){return this.#t&&Object.
freeze({...this.#t.controls})}set(t,e,n,s=yt){let i=({fields:c})=>Object.keys(t??{}).every(h=>c.some(d=>d.name===h)),r=e&&i(e)?e:this.inputs.find(i)??e??this.inputs[0];
if(t&&!r)throw new f("this game takes no controls, since no actor has a simulate method");let a=t&&r.check(t,[0,s]);(!a||r.name!==this.#t?.kind.name)&&(this.#e=
{}),this.#t=a&&{kind:r,controls:a};let l=!1;for(let c of a?r.fields.filter(({press:h})=>h):[])!a||g(a[c.name],c.default())||(this.#e[c.name]=a[c.name],a[c.name]=
c.default(),l=!0);(l||!Object.keys(this.#e).length||this.#n?.viewed[0]===n[0])&&(this.#n={held:this.#t,viewed:n})}sample(t,e,n){let{held:s,viewed:i}=this.#n??{held:this.#t,
viewed:n},r=this.#e;if(this.#e={},this.#n=null,!e)return;let a=s?.kind.name===e.name?s.controls:null,l=e.toWire(a?{...a,...r}:e.zero()),c=e.fromWire(l,this.directory),
h=i.map(d=>Math.max(Math.round((t-d)*j),0));this.#s.unshift({tick:t,kind:e,controls:c,wire:l,lags:h,pressed:!!a&&Object.keys(r).length>0}),this.#s.splice(this.depth),
g(l,e.toWire(e.zero()))||(this.activeTick=t)}defer(t,e,n){let i=[...this.#s.filter(({tick:l})=>t<=l&&l<Math.min(e,t+n)).map(l=>[l.tick,l]),...this.#i],r=new Map;
this.#i=new Map,this.#r.clear();let a=0;for(let[l,c]of i.filter(([h])=>h>=t).sort(([h],[d])=>h-d)){for(a=Math.max(l-t+e,a+1);this.#a(a);)a++;r.set(l,a),this.#i.
set(a,c)}return r}bridge(t,e){let n=this.#s[0];if(!n||!this.#i.size)return;let s={...n,controls:Ut(n.kind,n.controls)},i=Math.max(...this.#i.keys());for(let r=i+
1;r<=Math.min(t,i+e);r++)this.#r.set(r,s)}#a(t){return this.#s.find(n=>n.tick===t)??this.#i.get(t)??this.#r.get(t)}repeat(){this.#s.length&&(this.#o=Math.min(this.#o,
this.#s[0].tick-1))}at(t,e){let n=this.#a(t);return n?.kind.name===e.name?n.controls:e.fromWire(e.toWire(e.zero()),pt)}lagsAt(t){return this.#a(t)?.lags.map(e=>e/
j)}cut(){this.#s.length=0,this.#i.clear(),this.#r.clear(),this.#n=null,this.#e={}}encode(t,e,n){let s=this.#s[0];if(!s||s.tick===this.#o)return null;let i=this.#o-
t;if(this.#o=s.tick,n&&this.confirmedTick>this.activeTick)return null;let r=[],a;for(let{tick:l,kind:c,wire:h,lags:d,pressed:u}of this.#s){let m=l>i;if(c.name!==
s.kind.name||r.length===3*Ei||!m&&l<=Math.max(this.confirmedTick,s.tick-e))break;!m&&!u||(r.push(s.tick-l,d.length>1?d:d[0],g(h,a)?null:h),a=h)}return w([0,this.
inputs.findIndex(({name:l})=>l===s.kind.name),s.tick,r])}};var Wt=[];for(let o=2;Wt.length<64;o++)Wt.every(t=>o%t)&&Wt.push(o);var as=o=>o%1*2**32|0,Si=Wt.slice(0,8).map(o=>as(Math.sqrt(o))),Ai=Wt.map(o=>as(Math.cbrt(o))),
X=(o,t)=>o>>>t|o<<32-t;function At(o){let t=new Uint8Array(64*Math.ceil((o.length+9)/64)),e=new DataView(t.buffer);t.set(o),t[o.length]=128,e.setUint32(t.length-
4,8*o.length);let n=Si;for(let s=0;s<t.length;s+=64)n=Ti(n,e,s);for(let[s,i]of n.entries())e.setInt32(4*s,i);return new DataView(t.buffer,0,32)}function Ti(o,t,e){
let n=new Int32Array(64),[s,i,r,a,l,c,h,d]=o;for(let u=0;u<64;u++){if(u<16)n[u]=t.getInt32(e+4*u);else{let[y,v]=[n[u-15],n[u-2]],N=(X(y,7)^X(y,18)^y>>>3)+(X(v,17)^
X(v,19)^v>>>10);n[u]=n[u-16]+n[u-7]+N}let m=d+(X(l,6)^X(l,11)^X(l,25))+(l&c^~l&h)+Ai[u]+n[u],b=(X(s,2)^X(s,13)^X(s,22))+(s&i^s&r^i&r);[d,h,c,l,a,r,i,s]=[h,c,l,a+
m|0,r,i,s,m+b|0]}return[s,i,r,a,l,c,h,d].map((u,m)=>u+o[m]|0)}var K={SIMULATE:0,STEP:1},ls={ROLL:0,OFFSPRING:1};function cs(o){let t=new DataView(new ArrayBuffer(8*o.length));for(let[e,n]of o.entries())t.setBigInt64(8*e,BigInt(
n),!0);return Number(At(new Uint8Array(t.buffer)).getBigUint64(0,!0)>>11n)}var wn=(...o)=>cs(o)||1,Tt=class{constructor(t,e,n,s){this.track=t;this.tick=e;this.worldTick=
n;this.phase=s}track;tick;worldTick;phase;#t=0;#e;get#n(){return[this.track.entity.seed,this.worldTick,this.phase]}random(){return this.track.entity.seed?cs([...this.#n,
ls.ROLL,++this.#t])/2**53:Math.random()}legacy(t){this.#e??=new Map;let e=(this.#e.get(t)??0)+1;return this.#e.set(t,e),wn(...this.#n,ls.OFFSPRING,t.number,e)}};var xi=.9995;function T(o,t,e){let{turn:n}=o.type,s=o.isRotation&&A(t,e)<0?-1:1,i=e.map((r,a)=>s*r-t[a]);return n?i.map(r=>r-Math.round(r/n)*n):i}function D(o,t,e,n){
let s=t.map((i,r)=>i+e[r]*n);return o.isRotation?wt(s):o.type.turn?s:s.map(i=>M(i,o.low,o.high))}function Ft(o,t,e,n){let s=o.isRotation?A(t,e):1;if(Math.abs(s)>
xi)return D(o,t,T(o,t,e),n);let i=Math.acos(Math.abs(s)),[r,a]=[Math.sin((1-n)*i),Math.sin(n*i)*(s<0?-1:1)];return wt(t.map((l,c)=>l*r+e[c]*a))}function Q(o,t,e){
let n=t.kind,{versions:s,newest:i}=o,{interval:r}=_(i),a=d=>n.components(d.words,t.first);function l(d,u,m){let b=()=>o.losses?.setOff(u.tick,r)??u.tick-r,y=d.heldUntil>
d.tick?Math.max(d.heldUntil,b()):d.tick;return y>=u.tick||_(d).teleports!==_(u).teleports?a(m<u.tick?d:u):Ft(n,a(d),a(u),Math.max(m-y,0)/(u.tick-y))}let c=e-r+1,
h=o.find(c);return h<0?a(s[0]):h<s.length-1?l(s[h],s[h+1],c):a(i)}function hs(o,t,e){let{versions:n,newest:s}=o,{interval:i,teleports:r}=_(s),a=n.length-1;for(;a>
0&&_(n[a-1]).teleports===r;)a--;return Q(o,t,a?Math.max(e,n[a].tick+i-1):e)}var Se=class{constructor(t,e){this.firstTick=t;this.paths=e}firstTick;paths;#t(t,e){let n=this.paths.get(t),s=M(e-this.firstTick,0,n.length-1);return Ft(t.kind,
n[Math.floor(s)],n[Math.ceil(s)],s%1)}leadOf(t,e,n){let[s,i]=[n,1/0];for(let r=n;r>=0;r--){let a=0;for(let l of this.paths.keys()){let c=t(l),h=c?T(l.kind,c,this.#t(
l,e+r)):[];a+=A(h,h)}a<i&&([s,i]=[r,a])}return s}aheadOf(t,e,n,s){if(!this.paths.has(t)||n+s<=this.firstTick)return e;let i=t.kind,r=this.#t(t,n+s);if(n<=this.firstTick)
return r;let a=D(i,r,T(i,this.#t(t,n),e),1);return i.isRotation||i.type.turn?a:a.map((l,c)=>$([e[c],l,r[c]])[1])}};var nt=class{constructor(t,e,n=t.map(()=>0)){this.first=t;this.durationS=e;this.firstRate=n;this.#t=e}first;durationS;firstRate;#t;advance(t){return this.#t=Math.
max(this.#t-t,0),this.#t>0}#e(t,e){return this.first.map((n,s)=>n*t+this.firstRate[s]*e)}get offset(){let t=this.#t/this.durationS;return this.#e(t**3*(4-3*t),(this.
durationS-this.#t)*t**3)}get rate(){let t=this.#t/this.durationS;return this.#e(-12*(1-t)*t**2/this.durationS,t**2*(4*t-3))}};var Bt=class{constructor(t,e,n){this.isBounded=n;this.lag=new nt([t],e)}isBounded;lag;ahead;#t=new Map;hide(t,e,n){this.#t.set(t,{drawn:e,fade:new nt(n,this.lag.
durationS)})}advance(t){for(let{fade:e}of this.#t.values())e.advance(t);return this.ahead?.lead.advance(t),this.lag.advance(t)}value(t,e){let n=this.#t.get(t);if(!n)
return e;let s=t.kind;if(!this.isBounded||s.isRotation||s.type.turn)return D(s,e,n.fade.offset,1);let i=T(s,e,n.drawn),r=A(n.fade.offset,i);return r>0?D(s,e,i,Math.
min(r/A(i,i),1)):e}};var Ae=class{constructor(t){this.fadeTicks=t}fadeTicks;#t=new WeakMap;value(t,e,n){let s=e.kind,{interval:i}=_(t.newest),{teleports:r}=_(t.versions[Math.max(t.find(
n-i+1),0)]),a=Q(t,e,n),l={at:n,sample:a,teleports:r,interval:i,offset:a.map(()=>0),fadedAt:0},c=this.#t.get(t)??new Map,h=c.get(e);if(this.#t.set(t,c.set(e,l)),
h?.teleports!==r||n<h.at)return a;let d=h.interval===i?Q(t,e,h.at):h.sample;g(d,h.sample)||(h.offset=T(s,d,this.#e(s,h)),Object.assign(h,{sample:d,fadedAt:h.at+
this.fadeTicks}));let u=s.isRotation&&A(a,h.sample)<0?-1:1;return Object.assign(l,{offset:h.offset.map(m=>u*m),fadedAt:h.fadedAt}),this.#e(s,l)}#e(t,{at:e,sample:n,
offset:s,fadedAt:i}){return i>e?D(t,n,s,((i-e)/this.fadeTicks)**2):n}};var Mi=2,Te=class{constructor(t,e,n,s){this.beganAt=n;let i=0;for(let[r,a]of e){let l=r.kind,[c,h,d]=[2,1,0].map(v=>t.drawn(r,1,Math.max(t.endedAt-v,t.first))),
u=T(l,a,d);if(this.#t.set(r,{start:a,way:u}),l.isRotation||l.type.turn)continue;let[m,b]=[T(l,c,h),T(l,h,d)],y=A(b,b)>A(m,m)?b:m;A(y,y)&&(i=Math.max(i,A(u,y)/A(
y,y)/Mi))}this.ticks=Math.min(i,s)}beganAt;ticks;#t=new Map;value(t,e){let n=this.#t.get(t),s=M((e-this.beganAt)/this.ticks,0,1);return n&&D(t.kind,n.start,n.way,
s)}};var lt=.2,gn=3,Ri=.5,Oi=.25,xe=class{constructor(t,e){this.choices=t;this.tickS=e;this.#s=new Ae(lt/e)}choices;tickS;viewTick=0;share=0;tracks=new Map;#t=new Map;#e=new Map;#n=new Map;#s;#i=new Map;value(t,e,n=this.
viewTick,s=1/0){let i=this.#n.get(t)?.value(e,this.viewTick);if(i)return i;let r=this.#o(t,e,n,s),a=this.#t.get(t)?.get(e),l=r&&a?D(e.kind,r,a.offset,1):r;return l&&
(this.#e.get(t)?.value(e,l)??l)}#r(t,e){let{entity:n}=t,s=this.#e.get(n)?.lag.offset[0];if(!s)return t.drawn(e,this.share);let i=t.last-1+this.share-s;return i<
t.first?Q(n.history,e,i+n.link.interval-1):t.drawn(e,i%1,Math.floor(i)+1)}#o(t,e,n,s=1/0){if(t.held&&e.predicted){let d=this.tracks.get(t);return d&&this.#r(d,e)}
if(!this.choices.interpolating||!t.history.newest)return;let i=!t.alive&&n>=s,{history:r,link:a}=t,c=n===this.viewTick&&!i?this.#s.value(r,e,n):Q(r,e,Math.min(n,
s)),h=i?void 0:this.#e.get(t)?.ahead;return h?.forecast.aheadOf(e,c,n-a.interval+1,h.lead.offset[0])??c}#a(t,e=this.viewTick){return t.layout.smooth.map(n=>this.#o(
t,n,e))}#l(t,e){return this.#a(t).flatMap((n,s)=>{let[i,r]=[t.layout.smooth[s],e[s]];return n&&r&&!g(n,r)?[[i,T(i.kind,n,r)]]:[]})}hide(t){let e=[],n=[...this.tracks].
map(([s,i])=>[i,i.teleportedAt,i.lastStep,this.#a(s)]);t();for(let[s,i,r,a]of n){let{entity:l}=s,c=s.teleportedAt!==i&&!s.hasShiftedTeleport(i,r);for(let[h,d]of this.#l(
l,a)){if(c){this.snap(l),e.push(l);break}let u=this.#t.get(l)??new Map,m=u.get(h),b=m?.offset.map((y,v)=>y+d[v])??d;this.#t.set(l,u.set(h,new nt(b,lt,m?.rate)))}}
return e}snap(t){for(let e of[this.#t,this.#e,this.#i,this.#n])e.delete(t)}finish(t,e){let{entity:n,endedAt:s}=t,i=Math.max(s-t.last+1-this.share,0);if(s<t.first||
!e)return i;let r=n.layout.smooth.flatMap(l=>{let c=l.predicted&&this.value(n,l);return c?[[l,c]]:[]}),a=new Te(t,r,this.viewTick,lt/this.tickS);return a.ticks<=
i+Oi?i:(this.#n.set(n,a),a.ticks)}closer(t){let e=this.#n.get(t);return()=>{let n=this.#n.get(t);if(n&&n!==e||(this.snap(t),!n||!t.alive))return;let s=t.layout.
smooth.map(i=>n.value(i,this.viewTick));this.#c(t,s,new Bt(0,lt,!1))}}leaveTimeline(t,e){if(this.#i.has(t))return;let n=t.layout.smooth.map(s=>this.value(t,s,this.
viewTick+e));this.#i.set(t,{pose:n,shiftTicks:e})}enterTimelines(t,e,n){for(let[s,{pose:i,shiftTicks:r}]of this.#i){let a=this.#e.get(s),l=n(s);this.snap(s);let c=r!==
0&&!l,h=this.viewTick-s.link.interval+1,d=(a?.lag.offset[0]??0)+(a?.ahead?.lead.offset[0]??0),u=Math.max(t-1+this.share-h-d,0);(u-e-s.link.interval)*this.tickS>
Ri&&(l=void 0);let m=c?Math.abs(r):Math.max(e,l?u:0),b=Math.max(gn*m*this.tickS,lt),y=!c&&this.choices.interpolating&&this.tracks.has(s),v=new Bt(y?u:0,b,!c);if(l){
let N=l.leadOf(q=>i[s.layout.smooth.indexOf(q)],h,u);v.ahead={lead:new nt([N],b),forecast:l}}this.#c(s,i,v)}}#c(t,e,n){this.#e.set(t,n);for(let[s,i]of this.#l(t,
e))n.hide(s,e[t.layout.smooth.indexOf(s)],i)}fade(t){for(let[e,n]of this.#e)n.advance(t)||this.#e.delete(e);for(let[e,n]of this.#t){for(let[s,i]of n)i.advance(t)||
n.delete(s);n.size||this.#t.delete(e)}}};var Pi=1e-9,xt=class{constructor(t,e,n){this.entity=t;this.code=e;this.depth=n;this.#e=this.#n(t.values),t.held=!0,this.undo()}entity;code;depth;first=0;last=0;base=0;start=0;forwarded=null;born=0;firstStep=0;isNewborn=!1;spawner=null;claimed=0;announced=!0;endedAt=-1;teleportedAt=-1;#t=new Map;#e;#n(t){
return Object.fromEntries(this.entity.layout.predicted.map(({name:e,kind:n})=>[e,n.check(t[e])]))}commit(){this.#e=this.#n(this.entity.values),this.undo()}undo(){
Object.assign(this.entity.values,this.#n(this.#e))}get fields(){return this.#e}begin(t){this.#t.clear(),this.first=this.last=this.base=this.start=t,this.endedAt=
-1,this.record(t)}record(t){let{alive:e}=this.entity;if(t>this.last)for(this.last=t;this.first<t-this.depth-1;)this.#t.delete(this.first++);let n=e?void 0:this.#t.
get(t===this.endedAt?t:t-1);this.#t.set(t,{fields:n?.fields??this.#e,alive:e})}recordBirth(t){this.isNewborn&&this.#t.set(t-1,{fields:this.#e,alive:!1}),this.isNewborn=
!1}recordEnd(t){this.recordBirth(t),t>this.base&&this.record(t),this.endedAt=t,this.entity.alive=!1}#s(t){let e=t>=this.first?this.#t.get(t):void 0;return e?.alive?
e:void 0}load(t){let e=this.#s(t);this.entity.alive=e!==void 0,this.#e=e?.fields??this.#e,this.undo()}#i({number:t}){return!this.entity.isMine&&this.entity.history.
newest.hidden[t]}agrees(t,e=this.entity.layout.predicted){let{confirmed:n}=this.entity,s=this.#s(t)?.fields;return s!==void 0&&e.every(i=>{let{name:r,kind:a}=i;
return this.#i(i)?!0:a instanceof Y?kn(a.split(s[r]),a.split(n[r])):kn(a.toWire(s[r]),a.toWire(n[r]))})}effectsOf(t){let[e,n]=[t-1,t].map(s=>this.#s(s)?.fields);
return this.entity.layout.predicted.filter(({name:s,smooth:i})=>!i&&!g(e?.[s],n?.[s]))}accept(t){let e=this.#s(t)?.fields,n=this.#n(this.entity.confirmed);for(let s of this.
entity.layout.predicted)e&&this.#i(s)&&(n[s.name]=e[s.name]);if(!e||t===this.last){for(;this.first<t;)this.#t.delete(this.first++);this.first=t,this.born=0}this.
base<this.teleportedAt&&this.teleportedAt<=t&&(this.teleportedAt=-1),this.#t.set(t,{fields:n,alive:!0}),this.base=t}get hasChanged(){return!g(this.#t.get(this.last-
1),this.#t.get(this.last))}#r(t){return[t>this.first&&this.teleportedAt!==t?t-1:t,t].map(n=>(this.#t.get(n)??this).fields)}get lastStep(){return this.#r(this.last)}hasShiftedTeleport(t,e){
let n=this.last-this.base+1;if(Math.min(t,this.teleportedAt)<0||Math.abs(t-this.teleportedAt)>n)return!1;let s=[e,...Array.from({length:n-1},(i,r)=>this.#r(this.
last-r))];return this.entity.layout.smooth.every(({name:i,kind:r,predicted:a})=>{let l=r;if(!a||l.isRotation||l.type.turn)return!0;let c=([h,d])=>Math.hypot(...T(
l,l.split(h[i]),l.split(d[i])));return c([e[1],this.lastStep[1]])<=2*Math.max(...s.map(c))*n})}drawn({name:t,kind:e},n,s=this.last){let i=e,[r,a]=this.#r(s).map(
l=>l[t]);return Ft(i,i.split(r),i.split(a),n)}};function kn(o,t){return Array.isArray(o)&&Array.isArray(t)?o.length===t.length&&o.every((e,n)=>kn(e,t[n])):typeof o!=
"number"||typeof t!="number"||Number.isInteger(o)&&Number.isInteger(t)?g(o,t):Math.abs(o-t)<=Pi*(1+Math.abs(o))}var Me=class{constructor(t){this.stepper=t}stepper;entity=null;#t=[];#e=!1;run(t,e,n){let{stepper:s}=this,{tracks:i,replica:r}=s,a=i.stopped.get(t);if(!a||!t.alive||
t.held||r.beat.paused)return;let l=new xt(t,a.code,0);l.forwarded=a.forwarded,this.entity=t,this.#e=!1,s.replaying=!0;let c=Math.ceil((gn-1)*(n+t.link.interval)),
h=this.#n(l,e,e+Math.min(c,i.depth));this.entity=s.call=null,s.replaying=t.held=!1;for(let d of this.#t.splice(0))d.alive=!0;Object.assign(t.values,t.confirmed);
for(let d of i.all.values())d.undo();return h}#n(t,e,n){let{stepper:s}=this,{entity:i,code:r}=t,{tick:a,heldUntil:l}=i.history.newest,c=Math.max(l>=a+i.link.interval?
l:a,e-s.tracks.depth),h=new Map(i.layout.smooth.filter(m=>m.predicted).map(m=>[m,[]])),d=()=>{for(let[{name:m,kind:b},y]of h)y.push(b.split(t.fields[m]))},u=(m,b)=>{
s.call=new Tt(t,m,s.replica.worldTickAt(m),b)};d();try{for(let m=c+1;m<=n&&i.alive&&(u(m,K.SIMULATE),i.isPawn&&r.simulate?.(i.actor,this.#s(t,m,e),s.tickS,!0),u(
m,K.STEP),i.alive&&r.step?.(i.actor,s.tickS,!0),!this.#e);m++)t.commit(),d()}catch{}return new Se(c,h)}#s({entity:t,forwarded:e},n,s){let i=t.layout.controls;if(!t.
isMine)return e??i.zero();let r=this.stepper.controller.at(Math.min(n,s),i);return n<=s?r:Ut(i,r)}despawn(t){t.alive&&this.#t.push(t),t.alive=!1}teleport(t){this.#e||=
t===this.entity}};var _i=2,Re=class{constructor(t,e){this.picture=t;this.tickS=e}picture;tickS;#t=new Map;#e=0;#n;onMap(t,e){this.#t.clear(),this.#e=e,this.#n=void 0;for(let n of t){
let{smooth:s,fields:i}=n.layout,r=s.length||i.some(({name:l})=>l==="position"),a=n.held?s.map(l=>this.picture.value(n,l)):void 0;r&&this.#t.set(n,{teleports:n.link.
teleports,pose:a})}}value(t,e){let n=this.#s(t);return n===void 0?this.#t.get(t)?.pose?.[t.layout.smooth.indexOf(e)]:t.held&&e.predicted?void 0:Q(t.history,e,n)}#s(t){
let e=this.#t.get(t);return e&&t.link.teleports!==e.teleports&&(e.due??=t.history.newest.tick+t.link.interval-1),e?.due}without(t){return this.#t.size?new Set([
...t].filter(e=>!this.#t.has(e))):t}release(t,e){e>this.#e&&(this.#n??=e+_i/this.tickS),e>(this.#n??1/0)&&this.#t.clear();for(let n of this.#t.keys()){let s=this.#s(
n);if(s===void 0)continue;let i=n.layout.smooth.every(({predicted:r})=>n.held&&r);(t>=s||i)&&this.#t.delete(n)}}};var Oe=class{#t=new WeakMap;toTell(t,e,n){let s=this.#t.get(t)??[];if(!n){let r=s.filter(({tick:a})=>a>t.base);return this.#t.set(t,e===t.fields?r:[...r,{tick:t.
last,old:e}]),t.fields}let i={...t.fields};for(let r of Object.keys(i))s.some(a=>g(a.old[r],i[r]))&&(i[r]=e[r]);return i}};var Ii=5,Li=6,Ci=1,Pe=class{constructor(t,e){this.smoothing=t;this.handlers=e}smoothing;handlers;drawn=new Set;cutTick=-1/0;#t=[];#e=new Map;#n=new WeakMap;#s=new Map;#i=new WeakMap;#r=new WeakMap;#o=new WeakMap;#a=new WeakMap;#l=new WeakMap;#c=new Oe;shownAhead=new Map;arrive(t){
let e=this.#f(t,t.history.newest?.tick??0);this.#p(t,Math.max(e,this.#s.get(t.id)??0),n=>{let s=this.smoothing.viewTick+Li;s>n&&this.#u(t)?this.#e.set(t,{until:s,
plans:[]}):this.drawn.add(t)}),this.#d(t)||this.whenDrawn(t,0,"spawned",[t.actor]),this.handlers.emit("spawned",t.actor)}#d(t){let e=this.#a.get(t);return this.#a.
delete(t),!e||e.due!==this.#n.get(t)?!1:(e.isTakenBack=!0,e.isImpact&&this.#o.delete(t),!0)}#u(t){let{history:e,layout:n}=t;return!t.alive||t.held||!n.smooth.length||
this.isEnding(t)?!1:e.versions.length===1&&e.newest.tick===e.newest.heldUntil}isEnding(t){return this.#i.has(t)}depart(t,e,n,s){let{id:i}=t,r=this.#p(t,this.#b(
t,e),()=>{this.drawn.delete(t),this.#s.get(i)===r&&this.#s.delete(i)});this.#s.set(i,r),this.#h(t,r),n&&this.#y(t,s)}expectEnd(t,e){t.held||this.#h(t,this.#b(t,
e))}#h(t,e){this.#i.set(t,Math.min(e,this.#i.get(t)??e))}leave(t){this.#p(t,this.smoothing.viewTick,()=>this.drawn.delete(t)),this.#y(t,!0)}finish(t){let{smoothing:e}=this,
{entity:n}=t,s=e.finish(t,this.drawn.has(n)),i=e.closer(n);this.#p(n,e.viewTick+s,()=>{this.drawn.delete(n),i()}),this.#y(n,t.endedAt>=0)}#y(t,e){let n={due:0,isImpact:e&&
this.#m(this.#o,t),isTakenBack:!1};this.#a.set(t,n),n.due=this.#p(t,this.#f(t,0),()=>{this.#a.get(t)===n&&this.#a.delete(t),n.isTakenBack||this.handlers.emit(ht(
"despawned"),t.actor,n.isImpact)}),this.handlers.emit("despawned",t.actor,e&&this.#m(this.#r,t))}#m(t,e){let{viewTick:n,tickS:s}=this.smoothing,i=(n-(t.get(e)??
-1/0))*s>Ci;return i&&t.set(e,n),i}value(t,e){let n=this.#i.get(t);return!t.alive&&!this.drawn.has(t)&&(t.held||n!==void 0)?void 0:this.smoothing.value(t,e,this.
smoothing.viewTick,n)}leaveTimeline(t,e=0){t.alive&&this.drawn.has(t)&&this.smoothing.leaveTimeline(t,e)}whenDrawn(t,e,n,s,i={}){this.handlers.has(ht(n))&&this.#p(
t,this.#f(t,e),()=>{let r=t?.values??{},a=Object.fromEntries(Object.keys(i).map(l=>[l,r[l]]));Object.assign(r,i),this.handlers.emit(ht(n),...s),Object.assign(r,
a)})}#f(t,e){let{viewTick:n,tickS:s}=this.smoothing;if(t?.held)return n;let i=Math.min(e,n+Ii/s);if(!t?.layout.smooth.length||!e)return i;let r=t.link.interval-
1;return e<=t.history.newest.tick+r?i+r:i}#b(t,e){return Math.min(this.#f(t,e),e<=this.cutTick?this.cutTick:1/0)}#p(t,e,n){let s=Math.max(e,this.smoothing.viewTick,
(t&&this.#n.get(t))??0);t&&this.#n.set(t,s);let[i,r]=[0,this.#t.length];for(;i<r;){let a=i+r>>1;this.#t[a].due<=s?i=a+1:r=a}return this.#t.splice(i,0,{due:s,entity:t,
act:n}),s}advance(t){let{tracks:e,viewTick:n,choices:s}=this.smoothing;for(let[i,r]of e)this.tellChanges(i,this.#c.toTell(r,this.#l.get(i)??r.fields,t));for(let[
i,r]of this.shownAhead)i.alive&&Math.max(i.history.newest.tick,n)<r||(this.shownAhead.delete(i),i.alive&&this.tellChanges(i,i.confirmed,r));this.run(s.interpolating?
Math.max(n,this.cutTick):1/0)}run(t){for(;this.#t[0]?.due<=t;)this.#w(this.#t.shift(),t);for(let[e,n]of[...this.#e])if(!(n.until>t&&this.#u(e))){this.#e.delete(
e),this.drawn.add(e);for(let s of n.plans)this.#w(s,t)}}#w(t,e){let n=t.entity&&this.#e.get(t.entity);n?n.plans.push(t):t.act(e)}follow({entity:t,fields:e}){this.
shownAhead.delete(t)||this.#l.set(t,e)}tellChanges(t,e,n=0){let s=this.#l.get(t)??e;this.#l.set(t,e);for(let{name:i,kind:r}of s===e?[]:t.layout.predicted){if(g(
s[i],e[i]))continue;let a={[i]:r.check(e[i])};for(let l of t.layout.lineage)this.whenDrawn(t,n,Nt(l,i),[t.actor,s[i]],a)}}};var _e=class{constructor(t,e,n,s,i,r){this.controller=t;this.spawns=e;this.removals=n;this.stallTicks=s;this.mostTicks=i;this.bridgeTicks=r}controller;spawns;removals;stallTicks;mostTicks;bridgeTicks;isOn=!1;heardAt=0;lastRun=0;length=0;#t=0;#e=0;follow({
paused:t,worldTick:e,networkTick:n},s){let i=this.isOn,r=n-e-this.#t;return t?this.lastRun=e+this.#t-this.stallTicks:r>0&&(this.#t+=r,this.length=r,this.#e=this.#n(
n-r,n),this.controller.bridge(s,this.bridgeTicks)),this.isOn=t||s<this.#e,this.isOn&&!i&&(this.heardAt=s),this.isOn!==i}#n(t,e){let n=Math.min(Math.max(t-1-this.
controller.confirmedTick,0),this.stallTicks),s=this.controller.defer(t-n,e,this.mostTicks),i=Math.max(0,...s.values()),r=(a,l)=>{let c=t-this.stallTicks<=l&&l<e?
l-t+e:l,h=a?.entity.isDriven&&s.get(l)||c;return l<t+this.mostTicks&&(i=Math.max(i,h)),h};for(let a of this.spawns.waiting)a.born=r(a.spawner,a.born);for(let a of this.
spawns.tracks.all.values())a.endedAt=r(null,a.endedAt);return this.removals.move(r),i}};var Ie=class{constructor(t,e){this.picture=t;this.returns=e}picture;returns;ticks=new Map;#t=new WeakMap;#e=new Set;add(t,e,n){this.ticks.set(t,e),this.#t.set(t,
n),t.alive=!1}adopt({entity:t,endedAt:e}){this.add(t,e),this.returns.doubted.delete(t),this.#e.add(t)}doubt(t,e){for(let[n,s]of this.ticks)this.#t.get(n)!==t||s>
e||this.picture.isEnding(n)||t.agrees(e,t.effectsOf(s))||this.#n(n)}undo(t,e){for(let[n,s]of this.ticks)s<=t||(this.#n(n),this.#e.has(n)&&this.returns.doubt(n,e))}settle(t){
for(let[e,n]of this.ticks)this.picture.isEnding(e)||(n<=t||e.history.newest.tick>=n+3)&&this.#n(e);this.announce()}heed(t){for(let[e,n]of this.ticks)t(this.#t.get(
e),n)&&!this.picture.isEnding(e)&&this.#n(e);this.announce()}move(t){for(let[e,n]of this.ticks)this.ticks.set(e,t(this.#t.get(e),n))}cancel(t){!this.ticks.has(t)&&
!this.returns.doubted.delete(t)||(this.#n(t),this.announce())}forget(t){this.ticks.delete(t),this.#e.delete(t)}#n(t){this.ticks.delete(t),t.alive=!0}announce(){
for(let t of this.#e)this.ticks.has(t)||this.returns.doubted.has(t)||(this.#e.delete(t),this.picture.arrive(t));for(let t of this.ticks.keys())this.#e.has(t)||(this.#e.
add(t),this.picture.leave(t))}};var Le=class{constructor(t,e){this.known=t;this.tracks=e}known;tracks;doubted=new Map;#t=!1;doubt(t,e){let{drawn:n,smoothing:s}=this.tracks.picture;!t.alive||n.
has(t)||this.doubted.has(t)||this.doubted.set(t,e+Math.ceil(.25/s.tickS))}review(t){for(let[e,n]of this.doubted)(!e.alive||n<=t)&&this.doubted.delete(e)}hide(){
this.review(-1/0),this.#t=!0;for(let t of this.doubted.keys())t.alive=!1}restore(){for(let t of this.#t?this.doubted.keys():[])t.alive?this.doubted.delete(t):t.
alive=this.tracks.all.has(t)||this.known.get(t.id)===t;this.#t=!1}};var Ce=class{constructor(t){this.tickS=t}tickS;#t=new WeakMap;add(t,e){e<=0||!t.code.step||t.entity.layout.controls||this.#t.set(t,{ticks:e,until:t.last+Math.ceil(
1/this.tickS)+4*e})}of(t){return this.#t.get(t)?.ticks??0}ease(t,e,n){let s=this.#t.get(t);!s||!t.entity.alive||(s.ticks=n?0:Math.min(s.ticks,Math.floor(Math.max(
s.until-e,0)/4)))}};var Di={owner:R.OWNER,everyone:R.EVERYONE,nobody:R.NOBODY};function Ni({layout:o,link:t},e){let n=o.controls?R.NOBODY:e?.step&&!t.ownerId?R.EVERYONE:R.OWNER,s=e?.
predictedBy?Di[e.predictedBy]:n;return!o.predicted.length||s===R.OWNER&&!t.ownerId?R.NOBODY:s}function ds(o,t){let e=o.map(t);return o[e.indexOf(Math.min(...e))]}
var De=class{constructor(t,e,n){this.population=t;this.tracks=e;this.stepper=n;this.lateness=new Ce(e.picture.smoothing.tickS),e.onStop=s=>this.#l(s)}population;tracks;stepper;waiting=new Set;#t=new Set;lateness;#e=new Map;#n=new Set;#s=0;spawn(t,e,n,s,i){
let r=new vt(0,e,t.tick,this.population.around);Object.assign(r.values,n),Object.assign(r,{alive:!1,parentId:i,link:{...r.link,ownerId:s}});let a=this.tracks.choices.
codebook.of(e),[l,c]=[Ni(r,a),t.legacy(e)],h=t.track.born===t.tick&&t.track.spawner||t.track;if(!(t.track.entity.seed&&t.tick>Math.max(h.base,h.claimed))||!Ui(r,
a,l,h.entity,t.phase))return r;let u=this.#r(r,h,t.tick)??this.#i(r,a??{}),{entity:m}=u;return m.alive=!0,m.seed=l===R.NOBODY?0:wn(c,l===R.OWNER?s:0),u.spawner=
h,this.stepper.giveBirth(u,t.tick),m}#i(t,e){t.id=--this.#s;let n=this.tracks.add(t,e);return n.announced=null,this.waiting.add(n),n}#r({layout:t,values:e,link:n,
parentId:s},i,r){let a=h=>i.entity.isDriven&&h.spawner?.entity.isDriven&&this.#o(h),l=[...this.#t].filter(h=>(h.spawner===i||a(h))&&h.entity.layout===t),c=ds(l,
({born:h})=>Math.abs(h-r));if(c)return this.#t.delete(c),c.spawner!==i&&this.#n.add(c),Object.assign(Object.assign(c.entity,{link:n,parentId:s}).values,e),c}#o({
spawner:t,born:e}){return!t||this.tracks.has(t)||t.entity.id<0?!1:e>t.base&&this.population.entities.get(t.entity.id)!==t.entity}undo(t){for(let e of this.waiting){
let n=e.spawner;!(this.tracks.has(n)||this.#o(e))||e.born<=Math.max(t,n.base,n.claimed)||(this.#t.add(e),e.start=1/0,e.entity.alive=!1)}}dropUndone(){for(let t of this.#t)
this.#c(t)}claim(t){for(let e of[0,1/0])for(let n of t)n.predicted??=this.#a(n,e)}#a({id:t,layout:e,origin:n,history:s},i){if(!n)return;let r=u=>u?.entity.id===
n.spawnerId,a=[...this.tracks.all.values()].find(r),l=n.tick-(a?this.lateness.of(a):0);a&&(a.claimed=Math.max(a.claimed,l));let c=({born:u,entity:m})=>u!==l?1/0:
Wi(m,s.newest),h=u=>u.entity.layout===e&&u.born<=n.tick&&r(u.spawner),d=ds([...this.waiting].filter(h),c);if(!(!d||c(d)>i))return this.waiting.delete(d),this.tracks.
rearrange(),this.#e.set(d,d.spawner),this.lateness.add(d,n.tick-d.born),d.spawner=null,d.entity.id=t,d.entity}uprooted(t){for(let n of[...this.#e.keys(),...this.
waiting]){let s=n.spawner??this.#e.get(n);s&&(t.has(s.entity)||this.#n.has(s))&&this.#n.add(n)}this.#e.clear();let e=[...this.#n];for(let n of e)this.waiting.has(
n)||this.#n.delete(n);return e.map(({entity:n})=>n)}#l(t){let{tick:e}=t.entity.history.newest;for(let n of this.waiting)n.spawner===t&&n.born>e&&this.#c(n)}settle(t){
for(let e of this.waiting)e.born<=t&&this.#c(e)}endAll(t){for(let e of this.waiting)e.entity.alive=!1,e.begin(t),this.tracks.announce(e)}heed(t){for(let e of this.
waiting)(this.#o(e)||t(e.spawner,e.born))&&this.#c(e)}#c(t){this.waiting.delete(t),this.#t.delete(t),this.tracks.forget(t.entity),t.entity.alive=!1,t.endedAt=-1,
this.tracks.announce(t)}};function Ui(o,t,e,n,s){return t?.predictedBy==="nobody"?!1:n.isDriven&&s===K.SIMULATE||e===R.EVERYONE||e===R.OWNER&&o.isMine?!0:!(n.isPawn&&
!n.isMine)&&!(t?.step&&o.layout.smooth.length)}function Wi({layout:o,values:t,seed:e},{words:n,objects:s}){return e&&e===n[o.exact+P.SEED]?0:o.fields.filter(({name:i,
kind:r,first:a,size:l})=>r instanceof G?!g(r.toWords(t[i]),n.slice(a,a+l)):!g(r.toWire(t[i]),s[a])).length}var Ne=class{constructor(t,e,n,s,i,r){this.replica=t;this.tracks=e;this.stepper=n;this.stallTicks=s;this.spawns=new De(t.population,e,n),this.returns=new Le(t.population.
entities,e),this.removals=new Ie(e.picture,this.returns),this.pauses=new _e(n.controller,this.spawns,this.removals,s,i,r),e.onStart=a=>this.removals.cancel(a),e.
onEndedEarly=a=>this.removals.adopt(a)}replica;tracks;stepper;stallTicks;tick=0;corrections=0;isInDoubt=!1;teleported=new Set;spawns;removals;returns;pauses;onError;#t=!1;get hasQuestion(){
return!this.pauses.isOn&&(this.spawns.waiting.size>0||this.removals.ticks.size>0||this.#t)}skipTo(t){this.tick=t;for(let e of this.tracks.all.values())e.entity.
alive||t!==e.last+1?e.begin(t):e.record(t)}advance(){this.pauses.isOn?this.skipTo(this.tick+1):this.stepper.run(++this.tick),this.#e()}despawn(t,e){let{entities:n}=this.
replica.population,s=this.tracks.all.get(t);if(!(!t.alive||!(s||n.get(t.id)===t))){s?(s.commit(),s.recordEnd(e)):this.removals.add(t,e,this.stepper.call?.track);
for(let i of n.values())i.parentId===t.id&&this.despawn(i,e);for(let i of this.spawns.waiting)i.entity.parentId===t.id&&this.despawn(i.entity,e)}}settle(t){this.
spawns.settle(t),this.removals.settle(t)}#e(){let{returns:t}=this;for(let[e,{announced:n,base:s,endedAt:i}]of this.tracks.all)n===!1&&s<i&&t.doubt(e,this.tick);
t.review(this.tick);for(let[e,n]of this.tracks.all)t.doubted.has(e)||this.tracks.announce(n);this.removals.announce()}correct(t){let{tracks:e,pauses:n}=this;if(n.
follow(this.replica.beat,this.tick))for(let[{id:i,isConcluded:r},a]of e.all)i>0&&!r&&e.news.add(a);if(n.isOn&&!this.replica.beat.paused)return;let s=new Map;for(let i of e.
news)(!n.isOn||i.entity.alive||i.endedAt<=n.lastRun)&&this.#s(i,s);if(t&&n.isOn?this.settle(Math.min(t.spawns,n.lastRun)):t&&this.#a(t,s),e.news.clear(),s.size){
for(let[i,r]of s)this.onError?.(i,r);for(let i of e.picture.smoothing.hide(()=>this.#l(s)))this.teleported.add(i);this.spawns.dropUndone(),this.#e()}for(let i of this.
spawns.uprooted(this.teleported))e.picture.smoothing.snap(i);this.teleported.clear(),!n.isOn&&(this.spawns.heed(this.#n),this.removals.heed(this.#n))}#n=(t,e)=>{
let n=this.replica.completeTick-(t?this.spawns.lateness.of(t):0);return!!t?.entity.isDriven&&e<=t.base&&t.base<=n||e<=n-3-this.stallTicks};#s(t,e){let{entity:n}=t;
this.spawns.lateness.ease(t,this.tick,this.pauses.isOn);let s=this.#r(t),i=t.agrees(s),r=i&&!n.relinked;if(n.relinked=!1,n.isDriven)!i&&t.first<=s&&t.first<t.last&&
this.corrections++;else if(n.isPawn){let a=this.#i(n);r&&=g(a,t.forwarded),t.forwarded=a}r?t.base=Math.max(t.base,s):e.set(t,s)}#i({layout:t,history:e}){let n=t.
controls,s=e.newest.objects[t.forwarded]??n.toWire(n.zero());return Ut(n,n.fromWire(s,this.replica.population.around.find))}#r(t){let{entity:e}=t;if(this.pauses.
isOn)return this.tick;let{tick:n,heldUntil:s}=e.history.newest,i=s<n+e.link.interval?n:s,r=e.exact(P.INPUT);return e.layout.controls?this.#o(this.stallTicks&&e.
isPawn&&r>=i-2*this.stallTicks?r:i):this.#o(i,r+this.spawns.lateness.of(t))}#o(t,e=0){let n=Math.max(t,this.replica.beat.networkTick-1)-e;return M(n,Math.max(this.
tick-this.tracks.depth,0),this.tick)}#a(t,e){this.settle(t.spawns),this.isInDoubt=this.spawns.waiting.size>0||this.removals.ticks.size>0,this.#t=!1;for(let[n,s]of this.
tracks.all){if(n.isDriven||n.id<0||this.tracks.news.has(s)||s.base>=t.heard||n.isConcluded)continue;let{interval:i}=n.link,{tick:r,heldUntil:a}=n.history.newest,
l=!n.layout.smooth.length||a>=r+i,c=this.spawns.lateness.of(s),h=(l?t.resting:t.moving)-i+1-c;l&&!n.alive&&(this.#t=this.isInDoubt=!0,this.#n(null,s.endedAt+c)&&
(h=Math.max(h,s.endedAt))),h>s.base&&h===this.#o(h)&&(s.agrees(h)?s.base=h:e.set(s,h)),this.isInDoubt||=l&&!s.agrees(Math.min(t.heard,this.tick))}}#l(t){let e=Math.
min(...t.values());for(let[n,s]of t)!this.pauses.isOn&&s<=this.replica.completeTick&&this.removals.doubt(n,s),n.accept(s);this.spawns.undo(e),this.removals.undo(
e,this.tick),this.stepper.goBack(e),this.stepper.replaying=!0;for(let n=e+1;n<=this.tick;n++)this.stepper.run(n);this.stepper.replaying=!1;for(let n of t.keys())
this.teleported.has(n.entity)&&(n.teleportedAt=Math.max(n.teleportedAt,n.base))}};function We({entity:o,code:t},e){return!o.alive||!o.layout.smooth.length?!1:o.link.ownerId!==e||!!t.step&&!o.link.possessed&&!o.parentId}var Ue=class{constructor(t,e,n,s){
this.tick=n;this.outer=s;for(let i of t){let{layout:r,values:a}=i.entity,l=Math.max(i.first,i.born,i.teleportedAt);if(l>=n)continue;let[c,h]=[Math.max(e,l),r.smooth.
filter(({predicted:m})=>m)],d=Math.ceil(c),u=h.map(m=>i.drawn(m,c-d+1,d));this.#t.set(i.entity,{track:i,fields:h.map((m,b)=>[m,a[m.name],u[b]])});for(let[m,{name:b,
kind:y}]of h.entries())a[b]=y.join([...u[m]])}}tick;outer;#t=new Map;release(t){this.#e(t),this.outer?.release(t)}end(){for(let t of this.#t.keys())this.#e(t)}#e(t){
let{track:e,fields:n=[]}=this.#t.get(t)??{};this.#t.delete(t);for(let[s,i,r]of n){let a=s.kind,l=a.split(t.values[s.name]);g(l,r)?t.values[s.name]=i:e?.teleportedAt!==
this.tick&&(t.values[s.name]=a.join(D(a,a.split(i),T(a,r,l),1)))}}};var Bi=3,ji=2.5,us=1,Fe=class{constructor(t,e){this.tickS=t;this.stallTicks=e}tickS;stallTicks;newest=-1;#t=[];#e=[];#n=0;arrived(t,e){W(this.#t,{readAt:t,tick:e},
4*us/this.tickS),this.newest=e}settled(t,e,{recovery:n,heardAt:s},i,r){let l=(n.loss?ji:1)*(n.rttS+4*n.jitterS)+Bi*this.tickS;for(;this.#t[0]?.readAt<=t-l;)this.#n=
this.#t.splice(0,1)[0].tick;let c=Math.floor(e-(t-s)/this.tickS),h=us+l;for(this.#e.push({at:t,tick:c});this.#e[1]?.at<=t-h;)this.#e.shift();let d=Math.min(c-Math.
ceil(h/this.tickS),this.#e[0].tick)-this.stallTicks,u=i.isStreamBehind?d:Math.max(this.#n-this.stallTicks,d),m=i.population.waiting?d:Math.max(Math.min(u,r),d);
return{heard:Math.max(this.newest,c),resting:u,moving:d,spawns:m}}};var $i=1.5,Be=class{constructor(t,e,n,s){this.predictor=t;this.forecaster=e;this.lags=n;this.stalls=s}predictor;forecaster;lags;stalls;#t=null;#e=null;#n(t){let{
call:e}=this.predictor.stepper;if(!e)throw new f(`${t} is for a simulate or step function; elsewhere only the server does that`);return e}read(t,e){let{stepper:n}=this.
predictor,{kind:s,name:i}=e,r=t.isMeantToBePredicted||t.isDriven||t===this.forecaster.entity;if(this.#t&&e.smooth&&t.id>0&&!r)return s.join(hs(t.history,e,this.#t(
t)));if(!n.call)return t.values[i];if(t.held&&e.predicted)n.touch(t);else if(e.predicted||s instanceof Y)return s.check(t.values[i]);return t.values[i]}write(t,e,n){
let{stepper:s}=this.predictor;s.call&&!(t.held&&e.predicted)||(s.call&&s.touch(t),t.values[e.name]=n)}spawn(t,e,n,s){let i=new bt(t.name,t.fields).check(e);return this.
predictor.spawns.spawn(this.#n("world.spawn"),t,i,n,s)}despawn(t){let{tick:e}=this.#n("world.despawn");this.#e?.release(t),this.forecaster.entity?this.forecaster.
despawn(t):this.predictor.despawn(t,e)}teleport(t){let{tick:e}=this.#n("teleport"),{tracks:n,stepper:s}=this.predictor,i=n.all.get(t);this.forecaster.teleport(t),
!(!i||e<=i.base||this.forecaster.entity)&&(i.teleportedAt=e,s.replaying||n.picture.smoothing.snap(t))}rewind(t,e,n,s){let{stepper:i,tracks:r,replica:a}=this.predictor,
{call:l,controller:c,tickS:h}=i,d=this.#t,u=(l?.tick??this.predictor.tick)-r.choices.maxRewindS/h,m=l?.phase===K.SIMULATE,b=m&&e?c.lagsAt(l.tick):void 0;if(l){let Mt=this.
lags.at(l.tick)-this.predictor.spawns.lateness.of(l.track);n=Math.max(l.tick-(b?.[0]??Mt),u)}let y=a.beat.networkTick-1,N=l?.phase===K.STEP&&n<y?n-this.predictor.
pauses.length:Math.max(n,y),q=e?Math.min(Math.max(u,y),N):N;this.#t=({history:Mt})=>Math.max(this.stalls.moment(Mt,N),q);let[ln,On]=[this.#e,b?b[1]:$i];if(m&&t!==
void 0&&On!==void 0&&!this.forecaster.entity){let Mt=[...r.all.values()].filter($s=>We($s,t)),js=Math.min(Math.max(l.tick-On,u,y),l.tick-1);this.#e=new Ue(Mt,js,
l.tick,ln)}try{return s()}finally{this.#e!==ln&&this.#e?.end(),this.#e=ln,this.#t=d}}};var Ki=32,ms=6,je=class{#t=[];#e;constructor(t){this.#e=Math.round(t*j)}note(t,e){if(e<=t||t<0)return;let n=[t,Math.round((e-t)*j)];this.#t.splice(0,+(this.#t[0]?.[0]===
t),n),this.#t.splice(Ki)}beganSince(t){return this.#t[0]?.[0]>t-this.#e/j}message(t){let e=this.#t.filter(([n,s])=>n+(s+this.#e)/j>=t);return e.length?[e.slice(
0,ms).flat(),this.#e,0]:void 0}moment(t,e){let{interval:n}=_(t.newest),[s,i,r,a]=[e,1,e,e];for(let[l,c]of this.#t.filter(([h])=>h<e).slice(0,ms)){let h=Math.min(
l+c/j,r),d=(r-h)*j;if(d>1&&(i*=Math.max(1-d/this.#e,0)**2),!i)break;let u=t.find(l),[m,b]=[t.versions[u],t.versions[u+1]];if(m){let y=m.heldUntil>m.tick?Math.max(
m.tick,(b?.tick??1/0)-n):m.tick;s-=i*Math.max(Math.min(h-n+1,a)-y,0)}[r,a]=[h,l]}return s}};var $e=class{constructor(t,e,n,s,i){this.replica=t;this.tracks=e;this.controller=n;this.tickS=s;this.stepsWithInput=i}replica;tracks;controller;tickS;stepsWithInput;call=null;replaying=!1;#t=-1;#e=new Set;touch(t){
let e=this.tracks.all.get(t);e&&this.#e.add(e)}giveBirth(t,e){t.commit(),t.begin(e-1),t.firstStep=e+ +(t.entity.layout.number<=this.#t),Object.assign(t,{born:e,
isNewborn:!0,teleportedAt:-1})}goBack(t){for(let e of this.tracks.all.values())e.start!==1/0&&(e.start=Math.max(t,e.first),e.born>t&&(e.base=Math.max(e.base,e.born)),
e.teleportedAt>Math.max(e.start,e.base)&&(e.teleportedAt=-1),e.load(e.born?t:e.start))}run(t){let{tracks:e}=this,n=s=>s.start<t&&s.firstStep<=t&&s.entity.alive;
this.#t=-1;for(let s of e.order.pawns)n(s)&&this.#n(s,t),n(s)&&this.stepsWithInput&&s.code.step&&this.#s(s,t);for(let s of this.replica.population.catalog.layouts){
this.#t=s.number;for(let i of e.order.stepping.get(s)??[])n(i)&&!(this.stepsWithInput&&i.entity.isPawn)&&this.#s(i,t)}for(let s of e.all.values())s.start>t||(t<=
s.base?s.load(t):(s.recordBirth(t),s.record(t)))}#n(t,e){let{entity:n,code:s,forwarded:i}=t,r=n.layout.controls,a=n.isMine?this.controller.at(e,r):i??r.zero();this.#i(
t,e,K.SIMULATE,()=>s.simulate?.(n.actor,a,this.tickS,this.replaying))}#s(t,e){t.recordBirth(e),this.#i(t,e,K.STEP,()=>t.code.step?.(t.entity.actor,this.tickS,this.
replaying))}#i(t,e,n,s){this.call=new Tt(t,e,this.replica.worldTickAt(e),n),this.#e.add(t);try{s(),this.call=null;for(let i of this.#e)i.commit()}catch(i){this.
call=null;for(let r of this.#e)r.undo();this.replaying||this.replica.handlers.report(i)}this.#e.clear()}};var ze=.15,Hi=.04,zi=.5,Gi=40,fs=8,Yi=.75,Vi=.25,ps=2,Xi=.05,qi=1.5,ys=.3,Ji=300,bs=5,Qi=3,Zi=.2,jt=class{constructor(t,e){this.tickS=t;this.leapS=e}tickS;leapS;offset=0;tick=0;#t=null;advance(t,e){
let n=(e-this.offset)*this.tickS;if(this.#t===null||n>this.leapS)this.offset=e;else{let s=(t-this.#t)*(Math.abs(n)>ze?zi:Hi);this.offset+=M(e-this.offset,-s,s)}
this.#t=t,this.tick=Math.max(this.tick,t+this.offset)}},Ke=class{constructor(t){this.tickS=t}tickS;#t=[];#e=null;report(t){W(this.#t,t,Gi);let e=this.#t.slice(-fs);
Math.max(...e)<(this.#e??0)-ze/this.tickS&&(this.#t=e),this.#e=$(this.#t).at(this.#t.length>fs?-2:-1)??t}target(t,e){let n=t/2/this.tickS,s=this.#e??n+2*e/this.
tickS+1;return M(s,n,n+Math.max(Vi/this.tickS,2))+Yi}},He=class{constructor(t){this.tickS=t}tickS;#t=[];#e=[];#n=[];#s=0;#i=0;#r=-1/0;arrived(t,e){this.#r=t,W(this.#t,
t-e,Math.max(ps/this.tickS,16));let n=$(this.#t),s=n[n.length>>1],r=n[n.length-1-Math.floor(n.length*Xi)]+this.#o(e);this.#i=Math.min(r,s+ys/this.tickS)+qi}#o(t){
W(this.#e,t-this.#s,bs),this.#s=t;let e=this.#e.length>>1,[n,s]=[this.#e[e],$(this.#e)[e]],r=s>0&&2*this.#e.filter(c=>c===s).length>bs?s:1,a=Math.floor((n-1)/r);
n>=r&&a<=Qi&&W(this.#n,a,Ji);let l=this.#n.filter(c=>c>0);return 3*l.length>this.#n.length?0:Math.min(($(l).at(-2)??0)*r,Zi/this.tickS)}target(t,e,n){return(t-this.#r)*
this.tickS<=ps?this.#i:(e/2+Math.min(2*n,ys))/this.tickS+2}};var vn=(o,t)=>o.id>0&&t.id>0?o.id-t.id:t.id-o.id,Ge=class{constructor(t,e,n){this.choices=t;this.picture=e;this.depth=n;this.all=e.smoothing.tracks}choices;picture;depth;all;news=new Set;missing=new Map;stopped=new Map;onStart;onStop;onEndedEarly;#t=null;get order(){
if(this.#t)return this.#t;let t=[...this.all.values()].sort((s,i)=>vn(s.entity,i.entity)),e=new Map;for(let s of t.filter(({code:i})=>i.step))e.get(s.entity.layout)?.
push(s)||e.set(s.entity.layout,[s]);let n=t.filter(({entity:s})=>s.isPawn);return this.#t={pawns:n.sort((s,i)=>s.entity.link.ownerId-i.entity.link.ownerId),stepping:e},
this.#t}rearrange(){this.#t=null}has(t){return this.all.get(t.entity)===t}add(t,e){let n=new xt(t,e,this.depth);return this.all.set(t,n),this.picture.follow(n),
this.rearrange(),n}consider(t,e){let n=this.choices.codebook.of(t.layout),s=this.choices.predicting&&t.isMeantToBePredicted,i=n!==null&&(!t.isPawn||n.simulate!==
void 0),r=this.all.get(t);if(t.isConcluded){r&&this.news.delete(r);return}if(!s||i?this.missing.delete(t):this.missing.has(t)||this.missing.set(t,e),!s||!i){r&&
this.#e(r);return}r||(this.onStart?.(t),this.picture.leaveTimeline(t),r=this.add(t,n),r.begin(e)),r.code=n,t.seed=t.exact(P.SEED),this.news.add(r)}#e(t){let{entity:e}=t;
this.picture.leaveTimeline(e),this.onStop?.(t),this.stopped.set(e,t),this.picture.shownAhead.set(e,t.last),this.forget(e);let n=!e.alive&&t.born>0;n&&this.announce(
t),Object.assign(e,{held:!1,seed:0,alive:!0}),Object.assign(e.values,e.confirmed),n?this.onEndedEarly?.(t):this.announce(t)}conclude(t){!this.all.has(t)||!t.isConcluded||
(Object.assign(t.values,t.confirmed),this.picture.tellChanges(t,t.confirmed))}forget(t){this.missing.delete(t),this.news.delete(this.all.get(t)),this.all.delete(
t)&&this.rearrange()}announce(t){let{entity:e}=t;(t.announced===null||e.alive&&!t.announced)&&(t.announced=!0,this.picture.arrive(e)),t.announced&&!e.alive&&(t.
announced=!1,this.picture.tellChanges(e,t.fields),this.picture.finish(t))}};var ws=.4,tr=.5,er=2,nr=2,En=1,sr=.5,ir=.25,rr=1,or={fixed:3,independent:8},Ye=class{constructor(t,e,n,s){this.session=e;this.replica=n;this.choices=s;let{population:i}=n,
r=1/t.tick_rate,a=Math.ceil(nr/r);this.tickS=r;let{ticking:l,max_stall_s:c=sr,repeat_s:h=ir}=t.services.prediction;this.#t=l;let d=l==="independent"?Math.max(Math.
ceil(c/r),1):0;this.#e=new Ee(i.catalog.inputs,a+1,i.around.find),this.picture=new Pe(new xe(s,r),e.handlers),this.#n=new Ge(s,this.picture,a);let u=new $e(n,this.#n,
this.#e,r,d>0),[m,b]=[Math.ceil(En/r),Math.floor(h/r)];this.predictor=new Ne(n,this.#n,u,d,m,b),this.stage=new Be(this.predictor,new Me(u),new ve(r),new je(lt/r)),
this.#s=new Fe(r,d),this.#i=new Re(this.picture,r),this.ahead=new jt(r,ze),this.behind=new jt(r,tr),this.#r=new Ke(r),this.#o=new He(r),this.#h=e.now,i.losses.restart(),
i.hooks=this.#y()}session;replica;choices;tickS;ahead;behind;picture;predictor;stage;#t;#e;#n;#s;#i;#r;#o;#a=new Map;#l="";#c=0;#d=0;#u=0;#h;#y(){let{picture:t,
predictor:e}=this;return{claim:e.spawns.claim.bind(e.spawns),updated:this.#w.bind(this),arrive:t.arrive.bind(t),expectEnd:t.expectEnd.bind(t),depart:(n,s,i,r)=>{
i&&this.#n.conclude(n),this.#n.forget(n),e.removals.forget(n),t.depart(n,s,i,r)},isShownAhead:n=>t.shownAhead.has(n),whenDrawn:t.whenDrawn.bind(t)}}get#m(){return(this.
session.clock?.timeS(this.session.now)??0)/this.tickS}get viewTick(){return this.choices.interpolating?this.behind.tick:this.#s.newest}get#f(){return[...this.#n.
all.values()].some(e=>We(e,this.session.playerId))?[this.viewTick,this.predictor.tick-1+this.picture.smoothing.share]:[this.viewTick]}get drawn(){return this.#i.
without(this.picture.drawn)}get#b(){return[...this.replica.publisher.mine].find(t=>t.isDriven)}get controls(){return this.#e.held}setControls(t){this.#e.set(t,this.#b?.
layout.controls??null,this.#f,this.session.limits.nesting)}#p(){let{dialer:t,now:e}=this.session;t.connection&&this.replica.population.losses.count(t.connection.
skipped,e)}onState(t){t<=this.#s.newest||(this.#p(),this.replica.population.losses.arrived(t),this.#s.arrived(this.session.now,t),this.session.now-this.#h<ws&&this.#o.
arrived(this.#m,t))}onTiming(t){let[e,n]=O(t),s=this.#a.get(e);s!==void 0&&this.#r.report(n-e+s)}onMap(){this.replica.population.entities.size&&(this.picture.cutTick=
this.#m+1),this.#i.onMap(this.replica.population.entities.values(),this.#m),this.predictor.returns.restore(),this.predictor.spawns.endAll(this.predictor.tick),this.
predictor.removals.settle(1/0),this.#e.cut()}#w(t,e){let{link:n}=t;n.interval!==e.interval&&this.picture.leaveTimeline(t,n.interval-e.interval),t.held&&(n.ownerId!==
e.ownerId||n.possessed!==e.possessed)&&this.#n.rearrange(),(t.held||t.layout.exact>=0)&&this.#n.consider(t,this.predictor.tick),t.isDriven&&(this.#e.confirmedTick=
Math.max(this.#e.confirmedTick,t.exact(P.INPUT))),n.teleports!==e.teleports&&(t.held?this.predictor.teleported.add(t):this.picture.smoothing.snap(t))}simulate(){
let{predictor:t,picture:e,session:n}=this,{smoothing:s}=e;if(this.#p(),!t.tick&&!n.dialer.connection?.recovery.isMeasured)return;t.returns.restore(),this.#k();let i=Math.
floor(this.ahead.tick);(!t.tick||(i-1-t.tick)*this.tickS>ws)&&t.skipTo(Math.max(i-1,t.tick)),this.#v();let r=t.tick<i&&n.connected&&n.dialer.connection,a=this.#b?
this.#e.confirmedTick:1/0;t.correct(r?this.#s.settled(n.now,this.behind.tick,r,this.replica,a):null);let l=this.ahead.tick-this.behind.tick;for(s.enterTimelines(
t.tick,l,c=>this.stage.forecaster.run(c,t.tick,l)),this.#n.stopped.clear(),s.fade(n.now-this.#h),this.#h=n.now,s.viewTick=this.behind.tick,s.share=this.ahead.tick-
i,this.stage.stalls.note(this.#s.newest,this.viewTick);t.tick<i;)this.#g(t.tick+1);for(let c of[...this.#a.keys()].slice(0,-this.#n.depth))this.#a.delete(c);t.returns.
hide(),this.replica.publisher.flushHeld(),this.#i.release(this.choices.interpolating?this.viewTick:1/0,this.#s.newest),e.advance(t.pauses.isOn)}#g(t){let{pauses:e}=this.
predictor,{paused:n}=this.replica.beat,s=e.isOn?void 0:this.#b;(n||!e.isOn)&&this.#e.sample(t,s?.layout.controls??null,this.#f),n&&(t-e.heardAt)*this.tickS<En&&
this.#e.repeat(),this.stage.lags.note(t,this.ahead.tick-1-this.viewTick),this.#a.set(t,this.ahead.offset),this.predictor.advance(),s&&(this.predictor.isInDoubt||
this.#n.all.get(s)?.hasChanged)&&(this.#e.activeTick=t)}#k(){let t=this.session.connected?this.session.dialer.connection?.recovery:null,e=t&&this.#t==="fixed"?this.#r.
target(t.leastRttS,t.jitterS):this.ahead.offset;this.ahead.advance(this.#m,Math.min(e,er/this.tickS));let n=t?this.#o.target(this.#m,t.leastRttS,t.jitterS):-this.
behind.offset;this.behind.advance(this.#m,-n)}#v(){let{predicting:t,codebook:e}=this.choices,{tick:n}=this.predictor,s=`${t} ${e.revision}`;if(s!==this.#l){this.#l=
s,t||this.predictor.settle(n);for(let i of this.replica.population.entities.values())this.#n.consider(i,n);this.#n.rearrange()}for(let[{layout:i},r]of this.#n.missing)
(n-r)*this.tickS>rr&&e.warnOfMissing(i)}send(){let{post:t}=this.replica,{corrections:e}=this.predictor;if(!this.session.connected)return;let n=this.session.channel(
"prediction.inputs"),s=Math.ceil(En/this.tickS),i=this.#e.encode(or[this.#t],s,this.#t==="fixed"),r=[...this.#n.all].some(([{isMine:c},{code:h}])=>c&&h.step),a=this.#S(
!!i||t.sent,r);a&&n.send(w(a)),i&&n.send(i),this.#d!==this.predictor.tick&&this.predictor.hasQuestion&&(this.#d=this.predictor.tick,n.send(w([!1,this.#d])));let l=this.
stage.lags.poll(r);l&&n.send(w([!0,...l])),t.sent&&n.send(w(this.#f.map(c=>new ft(c)))),t.sent=!1,e>this.#c&&n.send(w([null,e])),this.#c=e}#S(t,e){let{stalls:n}=this.
stage,s=this.viewTick-this.choices.maxRewindS/this.tickS,i=e&&this.#u!==this.predictor.tick&&n.beganSince(s);if(!(!t&&!i))return this.#u=this.predictor.tick,n.message(
s)}smoothed(t,e){let n=this.#i.value(t,e)??this.picture.value(t,e);return n&&e.kind.join(n)}};var ar=[0,3,5,7,10,16,32],lr=7,ct=class{constructor(t,e=0){this.data=t;this.#t=8*e}data;#t;get atEnd(){let t=8*this.data.length-this.#t;return t<=0||t<8&&this.data[this.
data.length-1]>>8-t===0}#e(t){if(this.#t+t>8*this.data.length)throw new p("sent a record that is cut short")}bits(t){this.#e(t);let e=0;for(let n=0,s=1;n<t;){let i=this.#t%
8,r=Math.min(8-i,t-n);e+=(this.data[(this.#t-i)/8]>>i&(1<<r)-1)*s,s*=1<<r,n+=r,this.#t+=r}return e}flag(){return this.bits(1)===1}count(){let t=0;for(;!this.flag();)
if(++t>48)throw new p("sent a count that is too large");return 2**t+this.bits(t)}word(t){let e=this.bits(3);if(e===0)return t;if(e===lr)return z(BigInt.asIntN(64,
BigInt(this.bits(32))|BigInt(this.bits(32))<<32n));let n=this.bits(ar[e]),s=(Math.floor(n/2)+1)*(n%2?-1:1);return typeof t=="number"&&Number.isSafeInteger(t+s)?
t+s:z(BigInt(t)+BigInt(s))}bytes(){let t=this.count()-1;return this.#e(8*t),Uint8Array.from({length:t},()=>this.bits(8))}};var Ve=class{#t=[];#e=0;#n=0;#s=0;#i=-1/0;restart(){this.#t=[],this.#n=this.#s=0}count(t,e){e-this.#i>.5&&(this.#n=0),t>this.#e&&(this.#n+=t-this.#e,this.#i=e),
this.#e=t}arrived(t){this.#n&&(this.#t.unshift({first:this.#s,last:t-1,count:this.#n}),this.#t.splice(32)),this.#s=t,this.#n=0}setOff(t,e){let n=t-e;for(let{first:s,
last:i,count:r}of this.#t){if(i<n)break;s<=n&&(n=Math.max(n-r*e,s-e))}return n}};var gs=40,Sn=3,Xe=class{constructor(t,e){this.catalog=t;this.around=e}catalog;around;losses=new Ve;entities=new Map;players=new Map;touched=new Set;tick=-1;waiting=0;hooks;#t=[];find(t,e){
return(e?this.players.get(t):this.entities.get(t)?.actor)??null}#e(t){let e=this.catalog.layouts[t.bits(this.catalog.classBits)];if(!e)throw new p("sent an acto\
r of a class that does not exist");return e}readUpdate(t){let e=new ct(t);this.tick=e.bits(gs-1);let n=e.flag(),s=this.catalog.layouts[0],i=!0;for(let r=-1;!e.atEnd;){
r+=e.count(),this.catalog.classBits&&e.flag()&&(s=this.#e(e));let a=n?this.entities.get(r):this.#t[r],l=a?.layout===s&&a.spawnedAt<=this.tick?a:void 0;pn(e,this.
tick,s,l?.history)||(i=!1),l&&this.touched.add(l)}return i}readSpawns(t){let e=new ct(t.subarray(0,-Sn)),n=e.bits(gs),s=[];this.waiting=new ct(t.subarray(-Sn)).
bits(8*Sn);for(let i=0;!e.atEnd;){let r=e.count()-1;i=Number(e.word(i));let a=this.#e(e),l=e.flag()?{spawnerId:e.count(),tick:n+1-e.count(),site:e.count()-1}:null,
c=new kt(this.catalog.depth,this.losses);if(pn(e,n,a,c),!c.newest)throw new p("spawned an actor without its whole state");s.push({slot:r,id:i,layout:a,origin:l,
history:c})}return this.hooks?.claim(s),s.map(({slot:i,id:r,layout:a,history:l,predicted:c})=>{if(r<=0||i>this.#t.length||this.#t[i]||this.entities.has(r))throw new p(
`spawned the actor ${r}, whose id or slot is not free`);let h=c??new vt(r,a,n,this.around);return this.#t[i]=Object.assign(h,{history:l,spawnedAt:n}),this.entities.
set(r,h),h})}readDespawns(t){let e=new ct(t),n=new Map;for(let s=-1;!e.atEnd;)s+=e.count(),n.set(s,this.#t[s]);return n}remove(t=this.#t.flatMap((e,n)=>e?[n]:[])){
return[...t].map(e=>{let n=this.#t[e];if(!n)throw new p(`despawned slot ${e}, which is empty`);return this.#t[e]=void 0,this.entities.delete(n.id),this.touched.
delete(n),n})}};var cr=.5,hr=32,dr=65535,qe=class{constructor(t,e){this.session=t;this.channel=e}session;channel;#t=new Map;#e=-1/0;note(t,e){let{id:n,layout:s,isDriven:i}=t.entity,
r=t.first<t.last&&t.agrees(e,[]);for(let a of n>0&&r?s.predicted:[]){if(t.agrees(e,[a]))continue;let l=`${s.number} ${a.number} ${i}`,c=Math.min((this.#t.get(l)?.[4]??
0)+1,dr);this.#t.set(l,[s.number,a.number,i,n,c])}}send(){let{connected:t,now:e}=this.session;if(!(this.#t.size&&t&&this.channel.flushed)||e<this.#e+cr)return;let n=[
...this.#t].slice(0,hr);for(let[s]of n)this.#t.delete(s);this.channel.send(w([!1,n.map(([,s])=>s)])),this.#e=e}};var Je=class{catalog;population;post;replica;prediction;bulk;isWatching=!1;#t;#e;#n=!1;constructor(t,e,n,s){this.#t=n,this.catalog=new he(t,e),this.post=new fe(
this.catalog,n),this.population=new Xe(this.catalog,{playerId:()=>n.playerId,find:(r,a)=>this.population.find(r,a),call:({id:r},a,l)=>{if(!this.prediction.predictor.
stepper.call){if(r>0)return this.post.call(r,a,l);throw new f(`${a.parameters.name} needs the server's actor, and this one is only predicted so far`)}},smoothed:(r,a)=>this.
prediction.smoothed(r,a),read:(r,a)=>this.prediction.stage.read(r,a),write:(r,a,l)=>this.prediction.stage.write(r,a,l),teleport:r=>this.prediction.stage.teleport(
r)}),this.replica=new ye(this.population,this.post,n.handlers),this.prediction=new Ye(e,n,this.replica,s),this.bulk=e.services.bulk&&new ke(n,e.services.bulk.chunk_bytes);
let i=n.findChannel("inspector.reports");this.#e=i&&new qe(n,i),this.prediction.predictor.onError=this.#e?.note.bind(this.#e),n.routes.set("stream",r=>{this.replica.
receiveStream(r),this.#n||=n.wish.spectate&&pe(r,0,0)[1][0]===k.JOINED}),n.routes.set("events",r=>this.replica.receiveEvent(r,this.prediction.predictor.tick)),n.
routes.set("prediction.timing",r=>this.prediction.onTiming(r)),n.onMap=()=>this.prediction.onMap(),n.channel("state").accept=r=>{let a=this.population.readUpdate(
r);return this.prediction.onState(this.population.tick),a}}end(t){this.post.end(t),this.bulk?.outbox.failAll(t),this.prediction.picture.run(1/0)}clear(){this.isWatching=
!1,this.prediction.predictor.spawns.settle(1/0),this.replica.clear(),this.prediction.picture.run(1/0)}update(){this.replica.apply(this.prediction.predictor.tick),
this.#n&&(this.#n=!1,this.isWatching=!0,this.#t.handlers.emit("spectating")),this.prediction.simulate(),this.prediction.send(),this.#e?.send(),this.bulk?.update()}};var ur=127,mr=5,Qe=class{due=!1;#t=[];#e=0;accept(t,e,n){let s=this.#t.findIndex(i=>i.first<t);s<0&&(s=this.#t.length),s===0&&(this.#e=n),this.#t[s]?.last===t-1?
Object.assign(this.#t[s],{last:t,reports:0}):this.#t.splice(s,0,{first:t,last:t,reports:0}),this.#t.splice(ur),this.due||=e}write(t,e,n){if(this.due=!1,!this.#t.
length)return;let s=this.#t[0].last,i=M(Math.floor((n-this.#e)*Gt),0,2097151),r=t.byte(E.ACK).varint(s).varint(i).byte(0).length-1,a=s+1;for(let l of this.#t){let c=t.
length;if(t.varint(a-l.last-1).varint(l.last-l.first).length>e){t.length=c;break}a=l.first,l.reports++,t.finish()[r]++}this.#t=this.#t.filter((l,c)=>c===0||l.reports<
mr)}};var fr=.06,pr=.5,yr=64,ks=.995,br=1.5,wr=1024,Ze=class{constructor(t){this.linkIsReliable=t}linkIsReliable;nextSequence=0;flightBytes=0;rttS=.2;jitterS=0;#t=.1;#e=-1;#n=[];#s=new Map;#i=new Map;#r=-1;#o=0;#a=0;#l=0;#c=0;get loss(){
return this.#c?this.#l/this.#c:0}get isMeasured(){return this.#e>=0}get leastRttS(){return Math.min(this.rttS,...this.#n)}sent(t,e){this.#s.size||(this.#o=e.at),
this.#s.set(t,e),this.flightBytes+=e.sizeBytes}readAck(t,e){let n=t.varint(),s=t.varint()/Gt;if(n>=this.nextSequence)throw new p("acknowledged a packet that was\
 never sent");let i=this.#s.get(n),r=n+1;for(let a=t.byte();a>0;a--){let l=r-1-t.varint();r=l-t.varint();for(let c of this.#s.keys()){if(c>l)break;c>=r&&this.#u(
c,!0)}for(let c of this.#i.keys()){if(c>l)break;c>=r&&this.#i.delete(c)&&this.#h(!0)}}n<=this.#r||(this.#r=n,this.#o=e,this.#a=0,i&&this.#d(Math.max(e-i.at-s,0)))}#d(t){
this.#e<0?(this.rttS=t,this.#t=t/2):(this.#t+=(Math.abs(t-this.rttS)-this.#t)/4,this.rttS+=(t-this.rttS)/8,this.jitterS+=(Math.min(Math.abs(t-this.#e),.1)-this.
jitterS)/16),this.#e=t,W(this.#n,t,yr)}#u(t,e){let n=this.#s.get(t);this.#s.delete(t),this.flightBytes-=n.sizeBytes,e?this.#h(!0):this.#i.set(t,n.at);for(let s of n.
receipts)s(e)}#h(t){this.#c=this.#c*ks+1,this.#l=this.#l*ks+(t?0:1)}detectLosses(t){let e=Math.max(this.rttS,this.#e)*1.125+2*this.jitterS+.002;for(let[n,s]of this.#s){
if(n>this.#r||t-s.at<=e)break;this.#u(n,!1)}for(let[n,s]of this.#i){let i=n<this.#r;if(this.#i.size<=wr&&!(i&&t-s>e+br))break;this.#i.delete(n),i&&this.#h(!1)}}probeDue(t){
let e=this.rttS+4*this.#t+fr,n=Math.max(e,Math.min(e*2**this.#a,pr));return!this.#s.size||t-this.#o<n?!1:(this.#o=t,this.#a++,this.linkIsReliable||this.giveUp(2),
!0)}giveUp(t=this.#s.size){for(let e of[...this.#s.keys()].slice(0,t))this.#u(e,!1)}};var gr=1.25,tn=4096,kr=48*1024,vr=256,en=class{constructor(t,e,n,s){this.mailroom=e;this.#t=Uint8Array.of(Ot.DATA,...t),this.recovery=new Ze(n),this.heardAt=this.#i=
s}mailroom;channels=[];urgent=[];recovery;reason=null;heardAt;skipped=0;#t;#e=new Qe;#n=new Float64Array(tn).fill(-1);#s=-1;#i;handle(t,e){if(this.reason||!Yt(t,
this.#t))return;let n=new H(t,this.#t.length),s=n.varint();if(s<=this.#s-tn||this.#n[s%tn]===s)return;this.#n[s%tn]=s,this.skipped+=Math.max(s-this.#s-1,0),this.#s=
Math.max(this.#s,s),this.heardAt=e;let i=!1;for(;n.left;){let r=n.byte();if(r===E.PADDING)break;if(i||=r!==E.ACK,r===E.ACK)this.recovery.readAck(n,e);else if(r===
E.CLOSE){this.reason={cause:dt[n.byte()]??"closed",text:st.decode(n.sized())};return}else if(r>=E.SEGMENT&&r<=E.FRAGMENT){if(!this.channels[n.byte()]?.read(r,n))
return}else if(r!==E.PING)throw new p(`sent the unknown frame type ${r}`)}this.#e.accept(s,i,e)}poll(t){let e=this.mailroom.limits.timeout_s;if(t-this.heardAt>e&&
(this.reason??={text:`nothing heard for ${e} s`,cause:"timeout"}),this.reason)return[];this.recovery.detectLosses(t);let n=this.recovery.probeDue(t)||t-this.#i>=
Math.min(gr,e/4),s=[];for(;;){let i=this.#r(),r=i.length,a=r+this.mailroom.payloadBytes+J,l=[];for(let h of this.urgent)h.write(i,a,l);if(this.recovery.flightBytes<
kr)for(let h of this.channels)h.write(i,a,l);n&&i.length===r&&i.byte(E.PING);let c=i.length>r;if(!c&&!this.#e.due)return s;s.length||this.#e.write(i,a+cn,t),c&&
(this.recovery.sent(this.recovery.nextSequence,{at:t,sizeBytes:i.length,receipts:l}),this.#i=t),s.push(this.#o(i)),n=!1}}goodbye({text:t,cause:e}){let n=this.#r().
byte(E.CLOSE).byte(dt.indexOf(e));return this.#o(n.sized(tt.encode(t).subarray(0,vr)))}#r(){return new x().bytes(this.#t).varint(this.recovery.nextSequence)}#o(t){
return this.recovery.nextSequence++,t.finish()}};function vs(o){return o-_n-cn-J}var Es=109,Er=25,Sr=8,Ar=4,Ss=8;function As(o,t){let e=new Uint8Array(Es);e.set([Ot.INIT,...tt.encode("tickwire")]),e.set(o,Er);let n=t&&new Uint8Array(At(Uint8Array.
of(...o,...t)).buffer,0,Ss);return n&&e.set(n,Es-Ss),e}function Ts(o,t){let e=Uint8Array.of(Ot.ACCEPT,...t.subarray(0,Sr));return o.length===e.length+Ar&&Yt(o,e)?
o.subarray(e.length):null}var Tn=.5,Tr=.2,xr=4,Mr=8192,Rr={text:"the host does not answer; it may have gone",cause:"timeout"},An=class{nonce=crypto.getRandomValues(new Uint8Array(32));link=null;waiting=[];fault=null;refused=!1;abandoned=!1;openedAt=1/0;initAt=-1/0},
nn=class{constructor(t,e,n,s){this.dial=t;this.mailroom=e;this.hello=n;this.wake=s}dial;mailroom;hello;wake;connection=null;fault="";refused=!1;bytesSent=0;bytesReceived=0;#t=null;#e=-1/0;get transport(){
return this.#t?.link?.transport??""}get isRelayed(){return this.#t?.link?.relayed??!1}#n(){let t=new An;return this.dial({opened:e=>{if(t.abandoned)return e.close();
t.link=e,this.wake()},received:e=>{t.waiting.length<Mr&&t.waiting.push(e),this.wake()},lost:(e,n=!1)=>{Object.assign(t,{fault:e,refused:n}),this.wake()}}),t}receive(t,e){
!this.#t&&t>=this.#e&&(this.#t=this.#n());let n=this.#t;if(n){n.link&&(n.openedAt=Math.min(n.openedAt,t));for(let s of n.waiting.splice(0)){this.bytesReceived+=
s.length;let i=this.connection?null:Ts(s,n.nonce);if(i?this.connection=new en(i,this.mailroom,n.link?.reliable??!1,t):this.connection?.handle(s,t),i&&(this.fault=
""),this.connection&&e(this.connection),n.abandoned)return}!this.connection&&t-n.openedAt>xr&&(n.fault??=this.isRelayed?Rr:"the link opened, but was silent"),n.
fault!==null&&(this.fault=n.fault,this.refused=n.refused,this.connection?this.connection.reason??={text:"the link was lost",cause:"timeout"}:this.startOver(t+Tn))}}poll(t){
let e=this.#t;this.connection?this.send(this.connection.poll(t)):e?.link&&t-e.initAt>=Tr&&(e.initAt=t,this.send([As(e.nonce,this.hello)]))}send(t){for(let e of t)
this.bytesSent+=e.length,this.#t?.link?.send(e)}startOver(t,e){this.#t&&(this.#t.abandoned=!0),this.#t?.link?.close(e),this.connection?.recovery.giveUp(),this.#t=
this.connection=null,this.#e=t}};function xs({url:o="",name:t="",token:e="",options:n={},spectate:s=!1}){let i=At(w([o,t,e,n,s]));return`tickwire seat ${Pt(new Uint8Array(i.buffer,0,16))}`}function Ms(o,[
t,e],n){try{sessionStorage.setItem(xs(o),JSON.stringify([t,Pt(e),[o.code??null,n]]))}catch{}}function xn(o){try{let t=xs(o),[e,n,s]=JSON.parse(sessionStorage.getItem(
t)??"");sessionStorage.removeItem(t);let[{type:i}]=performance.getEntriesByType("navigation");return i!=="navigate"&&s.includes(o.code??null)?[e,ut(n)]:null}catch{
return null}}var Rs=4*2**20,Or=64,Pr=8,$t=class extends Et{#t=new x;#e=0;#n=0;#s=0;#i=new Map;#r=[];#o=0;#a=new Map;#l=new x;get#c(){return this.#e+this.#t.length}get flushed(){
return this.#s===this.#c}send(t){let e=this.mailroom.limits;C(t.length,e,"reliable_to_server_bytes"),C(this.#c-this.#s,e,"unacknowledged_bytes"),this.#t.varint(
2*t.length).bytes(t)}write(t,e,n){for(;;){let s=this.#d(e-t.length-J);if(!s)return;t.byte(E.SEGMENT).byte(this.number).varint(s.offset).sized(s.data),n.push(i=>i?
this.#u(s):this.#r.push(s))}}#d(t){if(this.#r.length)return this.#r[0].data.length<=t?this.#r.shift():void 0;let e=this.#n,n=Math.min(this.#c,this.#s+Rs)-e;if(n<=
0||t<Math.min(n,Or))return;this.#n+=Math.min(n,t);let s=this.#t.finish(),i=this.#n-this.#e,r=s.slice(e-this.#e,i);return 2*i>=s.length&&(this.#t=new x().bytes(s.
subarray(i)),this.#e=this.#n),{offset:e,data:r}}#u({offset:t,data:e}){this.#i.set(t,e.length);for(let n=this.#i.get(this.#s);n;n=this.#i.get(this.#s))this.#i.delete(
this.#s),this.#s+=n}read(t,e){t!==E.SEGMENT&&this.unexpected(t);let n=e.varint(),s=e.sized();if(n>this.#o+Rs)throw new p("sent reliable data beyond the window");
n>=this.#o&&s.length&&this.#a.set(n,s);for(let i=this.#a.get(this.#o);i;i=this.#a.get(this.#o))this.#a.delete(this.#o),this.#o+=i.length,this.#l.bytes(i);return this.#h(),
!0}#h(){let t=new H(this.#l.finish()),e=0;for(;_r(t);){let n=t.varint();if(n%2)throw new p("sent a message by a side channel that this client never opened");if(C(
n/2,this.mailroom.limits,"reliable_to_client_bytes",p),n/2>t.left)break;this.mailroom.inbox.push([this.name,t.take(n/2)]),e=t.position}e&&(this.#l=new x().bytes(
t.data.subarray(e)))}};function _r({data:o,position:t,left:e}){return e>=Pr||o.subarray(t).some(n=>n<128)}var Ir=256*1024,Lr=128,Cr=8,sn=class extends Et{newestOnly=!1;accept=null;#t=[];#e=0;#n=0;#s=-1;#i=new Map;send(t){for(C(t.length,this.mailroom.limits,"unreliab\
le_bytes");this.#e>Ir;)this.#r();this.#t.push({number:this.#n++,data:t,written:0}),this.#e+=t.length+J}#r(){this.#e-=(this.#t.shift()?.data.length??0)+J}write(t,e){
for(;this.#t.length;){let n=this.#t[0],{number:s,data:i,written:r}=n,a=e-t.length-J,l=i.length<=this.mailroom.payloadBytes,c=l?i.length:Math.min(i.length-r,Math.
max(a,Lr));if(c>a)return;t.byte(l?E.MESSAGE:E.FRAGMENT).byte(this.number),(this.newestOnly||!l)&&t.varint(s),l||t.varint(i.length).varint(r),t.sized(i.subarray(
r,r+c)),n.written+=c,n.written===i.length&&this.#r()}}read(t,e){if(t===E.MESSAGE)return this.#o(this.newestOnly?e.varint():0,e.sized());t!==E.FRAGMENT&&this.unexpected(
t);let[n,s,i,r]=[e.varint(),e.varint(),e.varint(),e.sized()];if(C(s,this.mailroom.limits,"unreliable_bytes",p),i+r.length>s)throw new p("sent a fragment that do\
es not fit its message");let a=this.#i.get(n)??new Map;if(this.#i.set(n,a.set(i,r)),[...a.values()].reduce((c,h)=>c+h.length,0)<s){for(let c of[...this.#i.keys()].
slice(0,-Cr))this.#i.delete(c);return!0}this.#i.delete(n);let l=new x;for(let c of $(a.keys()))l.bytes(a.get(c));return this.#o(n,l.finish())}#o(t,e){return this.
accept?this.accept(e):((!this.newestOnly||t>this.#s)&&this.mailroom.inbox.push([this.name,e]),this.#s=Math.max(this.#s,t),!0)}};var Dr=16,Nr=6,Ur=.05,Wr=1,Fr=.02,Mn=.25,Kt=class{#t=[];#e;#n;#s=-1/0;#i;constructor(t,e){this.#e=this.#n=t-e,this.#i=e}ask(t){if(t-this.#s<(this.#t.length<Nr?Ur:
Wr))return null;this.#s=t;let e=new x;return e.view(8).setFloat64(0,t,!0),e.finish()}answer(t,e){if(t.length!==16)throw new p("sent a malformed clock sample");let[
n,s]=[0,8].map(a=>mt(t).getFloat64(a,!0)),i={rttS:e-n,offsetS:s-(n+e)/2};Math.abs(i.offsetS-this.#e)>i.rttS/2+Mn&&(this.#t=[]),W(this.#t,i,Dr);let r=[...this.#t].
sort((a,l)=>a.rttS-l.rttS).slice(0,Math.max(this.#t.length/3,1));this.#e=$(r.map(({offsetS:a})=>a))[r.length>>1],this.#t.length===1&&(this.#n=Math.max(this.#n,this.#e))}timeS(t){
let e=this.#e-this.#n,n=(t-this.#i)*(e<-Mn?.9:Fr);return this.#n+=e>Mn?e:M(e,-n,n),this.#i=t,t+this.#n}};var Br=64,Os=64,jr=65535;function Is({quickMatch:o,newMatch:t,code:e,spectate:n=!1}){if(typeof n!="boolean")throw new f("spectate must be true or false");if([o,
t,e].filter(a=>a!=null).length>1)throw new f("give only one of quickMatch, newMatch and code");if(e!=null){if(typeof e!="string")throw new f("code must be a str\
ing");return{spectate:n,code:[...e.replace(/\s/g,"")].slice(0,Br).join("")}}if(t!=null){if(Ps("newMatch",t,["private","settings"]),n)throw new f("a new match ha\
s nobody to watch; give a spectator its code");return{spectate:n,is_new:!0,is_private:!!t.private,settings:_s(t.settings)}}Ps("quickMatch",o??{},["settings","pa\
rty","partySize"]);let{settings:s,party:i="",partySize:r=1}=o??{};if(typeof i!="string"||[...i].length>Os)throw new f(`party must be a string of at most ${Os} c\
haracters`);if(!Number.isInteger(r)||r<1||r>jr)throw new f("partySize must be a positive whole number");if(!!i.trim()!=r>1)throw new f('a party needs both a wor\
d and a size of 2 or more: { party: "otters", partySize: 2 }');if(n&&r>1)throw new f("spectators form no party; give each of them the match's code");return{spectate:n,
settings:_s(s),party:i,size:r}}function Ps(o,t,e){if(t.constructor!==Object)throw new f(`${o} must be a plain object`);let n=Object.keys(t).find(s=>!e.includes(
s));if(n!==void 0)throw new f(`${o} has no option ${n}; it has ${e.join(", ")}`)}function _s(o={}){if(o?.constructor!==Object)throw new f("settings must be a pl\
ain object");let t=Object.fromEntries(Object.entries(o).filter(([,e])=>e!==void 0));return w(t),t}var $r=2,Ls=64,Cs=32,Kr=2,Hr=3,zr=0,Ds=5,Gr={text:"you were away too long, or the server has restarted",cause:"seat_lost"},F={HELLO:0,CHALLENGE:1,RESUME:2,RESUMED:3,
LOG_IN:4,WELCOME:5,MAP:7,NET_SPEED:8,LOADED:9,RESTARTED:10,PLACED:11,QUEUED:12};function Ns(o){(Array.isArray(o)||o?.constructor===Object)&&Object.values(Object.
freeze(o)).forEach(Ns)}var rn=class{constructor(t,e,n,s,i,r){this.options=t;this.handlers=s;this.onSchema=r;let{name:a="",token:l="",options:c={},netSpeedBytesS:h=1,
version:d=""}=t;if(typeof a!="string"||[...a].length>Ls)throw new f(`name must be a string of at most ${Ls} characters`);if(typeof l!="string")throw new f("toke\
n must be a string");if(!Number.isInteger(h)||h<1)throw new f("netSpeedBytesS must be above 0");if(c?.constructor!==Object)throw new f("options must be a plain \
object");if(typeof d!="string"||[...d].length>Cs)throw new f(`version must be a string of at most ${Cs} characters`);w(c),this.wish=Is(t),this.#i=e,this.dialer=
new nn(n,this,w([F.HELLO,$r,null,t.version]),i),this.routes.set("clock",u=>this.clock?.answer(u,this.now)),this.routes.set("session",u=>this.#b(O(u)))}options;handlers;onSchema;limits=In;inbox=[];dialer;routes=new Map;onMap=()=>{};now=-1/0;clock=null;playerId=0;code=null;isMoving=!1;wish;map={
name:"",settings:{},value:null};connected=!1;reason=null;finished=!1;#t=[];#e=[];#n=null;#s=!1;#i;#r=null;#o=0;#a=null;#l=0;#c=!1;#d=null;get payloadBytes(){return vs(
Math.min(this.limits.datagram_bytes,Pn))}get past(){return{seat:this.#n??this.#i.seat,code:this.wish.is_new?this.code??this.#i.code:null}}findChannel(t){return this.#t.
find(e=>e.name===t)}channel(t){let e=this.findChannel(t);if(!e)throw new p(`has no channel ${t}`);return e}receive(t){t-this.now>Ds&&this.#a!==null&&!this.reason&&
(this.#a=Math.max(this.#a,t+Ds)),this.now=Math.max(t,this.now),this.#r||(this.#a??=this.now+this.limits.timeout_s),this.dialer.receive(this.now,e=>{e.channels.length||
this.#u(e);for(let[n,s]of this.inbox.splice(0)){if(this.reason&&!this.#s)return;n==="control"?this.#h(O(s),e):this.routes.get(n)?.(s)}})}#u(t){t.channels=t.urgent=
[new $t(0,"control",this)],t.channels[0].send(this.dialer.hello)}#h([t,...e],n){if(t===F.CHALLENGE&&this.#n)this.#r=e,this.#s=!1,n.channels[0].send(w([F.RESUME,
e[0],this.#n[1]]));else if(t===F.CHALLENGE&&!this.connected)this.#y(!1),this.#r=e,this.#f(this.#r),this.#m(n);else if(t===F.RESUMED&&this.#n&&!this.connected)this.#m(
n),this.#y(!1);else if(t===F.RESTARTED&&this.#r&&!this.connected)this.playerId=0,this.#o++,this.isMoving||=e[0]===!0,this.#y(e[0]!==!0),this.reason||this.#f(this.#r),
this.reason||this.#m(n);else throw new p(`sent the login message ${t} out of turn`)}#y(t){this.#c&&(this.#c=!1,this.handlers.emit("resumed",t))}#m(t){t.urgent=[
t.channels[0],...this.#e],t.channels=[t.channels[0],...this.#t],this.connected=!0,this.#a=null}#f([t,e,,n,s,i,r]){let a=[["session",zt.RELIABLE,1],...i];this.limits=
s,this.#t=a.map(([y,v],N)=>v===zt.RELIABLE?new $t(N+1,y,this):Object.assign(new sn(N+1,y,this),{newestOnly:v===zt.NEWEST})),this.#e=this.#t.filter((y,v)=>a[v][2]===
zr),this.clock=n===null?null:new Kt(n,this.now),this.onSchema(e,r);let{name:l="",token:c="",options:h={},netSpeedBytesS:d}=this.options,u=this.code===null?this.#i.
code:null,m=u===null?this.wish:{code:u,spectate:this.wish.spectate},b=w([F.LOG_IN,t,0,l,c,h,this.past.seat,m]);try{C(b.length,s,"before_login_bytes")}catch(y){y instanceof
B&&this.close({text:`the login of ${y.message}`,cause:"limit"});return}this.channel("session").send(b),d&&this.channel("session").send(w([F.NET_SPEED,d]))}#b([t,
...e]){if(t===F.WELCOME)[this.playerId]=this.#n=e.slice(1);else if(t===F.MAP)this.#g(...e);else if(t===F.PLACED)this.#w(...e);else if(t===F.QUEUED)this.#p(...e);else
throw new p(`sent the login message ${t} out of turn`)}#p(t,e,n,s){this.code=null,this.handlers.emit("queued",{position:t,waiting:e,missing:n,note:s})}#w(t,e){let{
isMoving:n}=this;this.clock=new Kt(e,this.now),this.code=t,this.isMoving=!1,n&&this.handlers.emit("moved",t)}async#g(t,e,n){let s=++this.#o;Ns(n),this.onMap();try{
let i=this.options.loadMap?.(e,n)??null;if(i instanceof Promise&&(i=await i),s!==this.#o||this.reason)return;this.map={name:e,settings:n,value:i},this.channel("\
session").send(w([F.LOADED,t])),this.handlers.emit("mapLoaded",e)}catch(i){if(s!==this.#o)return;this.handlers.report(i),this.close({text:`the client could not \
load the map "${e}": ${i}`,cause:"error"})}}send(){let t=this.connected&&this.playerId&&this.clock?.ask(this.now);t&&this.channel("clock").send(t),this.dialer.poll(
this.now),this.reason?this.#E(this.reason):this.#k()}#k(){let{dialer:t,now:e}=this,n=t.connection?.reason,{fault:s}=t;if(t.refused)this.close(typeof s=="string"?
{text:s,cause:"refused"}:s);else if(n?.cause==="no_match"&&this.#i.code!==null&&!this.#n)this.#i={seat:null,code:null},this.#r=null,this.connected=!1,t.startOver(
e);else if(n&&!this.#v(n))this.close(n.cause==="seat_lost"?Gr:n);else if(e>=(this.#a??1/0)){let i={text:"the server does not answer",cause:"timeout"};this.close(
typeof s=="string"?{...i,...s&&{detail:s}}:s)}else n&&this.#S(n),this.#r&&!this.connected&&e>=this.#l&&!this.#c&&(this.#c=!0,this.handlers.emit("reconnecting"))}#v({
cause:t}){let e=t==="timeout"&&(this.limits.resume_s>0||this.isMoving);return(this.#n!==null||this.#r?.[3]===null)&&(e||t==="moved")}#S(t){let{dialer:e,now:n,limits:s}=this,
i=t.cause==="moved",r=i?e.connection?.goodbye(t):void 0;r&&e.send([r]),e.startOver(n,r),this.#s=this.isMoving||=i,this.#l=n+(i?s.timeout_s:0),this.connected&&(this.
connected=!1,this.#a=Math.max(this.#l+s.resume_s,n+(this.isMoving?s.login_s:0)))}close(t,e=t){this.reason||(this.reason=t,this.#d=e,this.connected=!1,this.#a=this.
now+Kr,this.dialer.poll(this.now),this.#E(t),this.handlers.emit("disconnected",t),this.handlers.muted=!0)}#E(t){let e=this.dialer.connection;this.#s&&=t.cause===
"closed";let n=this.#s||e?.channels.some(i=>!i.flushed);(!(!e?.reason&&n)||t.cause==="protocol"||this.now>=(this.#a??0))&&this.finish()}finish(){let[{connection:t},
e]=[this.dialer,this.#d],n=t&&e?Array.from({length:Hr},()=>t.goodbye(e)):[];this.dialer.send(n),this.dialer.startOver(1/0,n.at(-1)),this.finished=!0}};function Us(o,t){let{port1:e,port2:n}=new MessageChannel,s;return e.onmessage=()=>{s=setTimeout(()=>{n.postMessage(null),o()},t)},n.postMessage(null),()=>{e.onmessage=
null,e.close(),clearTimeout(s)}}var on=class{#t;#e;constructor(t,e){this.#t=t,this.#e=e}get tick(){let t=this.#e();if(!t)return 0;let{stepper:e,tick:n}=t.prediction.predictor;return e.call?.worldTick??
t.replica.worldTickAt(n)}get replaying(){return this.#e()?.prediction.predictor.stepper.replaying??!1}get paused(){return this.#e()?.replica.beat.paused??!1}get players(){
return[...this.#e()?.population.players.values()??[]]}get map(){return this.#t().map.value}get mapName(){return this.#t().map.name}get settings(){return this.#t().
map.settings}#n(t=[],e){let n=e===void 0?void 0:this.#e()?.catalog.under(e);return[...t].filter(({layout:s})=>n?.includes(s)??!0)}#s(t=[]){let e=[...this.#e()?.
prediction.predictor.spawns.waiting??[]].map(({entity:n})=>n);return[...t,...e].filter(({alive:n})=>n)}all(t){return this.#n(this.#s(this.#e()?.population.entities.
values()),t).map(({actor:n})=>n)}drawn(t){return this.#n(this.#e()?.prediction.drawn,t).map(({actor:n})=>n.smoothed)}get(t){let e=this.#e()?.population.entities.
get(t)??this.#s().find(n=>n.id===t);return e?.alive?e.actor:null}one(t){let e=this.all(t);if(e.length!==1)throw new f(`expected one ${t}, but ${e.length} are in\
 view`);return e[0]}mine(t){return this.#n(this.#s(this.#e()?.replica.publisher.mine),t).filter(n=>n.isMine).sort((n,s)=>Number(s.isPawn)-Number(n.isPawn)||vn(n,
s))[0]?.actor??null}player(t){return this.#e()?.population.players.get(t)??null}random(){return this.#e()?.prediction.predictor.stepper.call?.random()??Math.random()}uniform(t,e){
return t+(e-t)*this.random()}randint(t,e){let n=e-t+1;if(![t,n].every(Number.isSafeInteger)||n<1)throw new f(`randint takes two whole numbers, the lower first; \
not ${t} and ${e}`);for(let s=2**n.toString(2).length;;){let i=Math.floor(this.random()*s);if(i<n)return t+i}}choice(t){if(!t.length)throw new f("choice needs s\
omething to choose from");return t[this.randint(0,t.length-1)]}rewind(t,e){let n=this.#e()?.prediction;return n?n.stage.rewind(t?.id,t?.id===this.#t().playerId,
n.viewTick,e):e()}spawn(t,e={},{owner:n,parent:s}={}){let i=this.#e();if(!i)throw new f("world.spawn is for a simulate or step function");let{game:r,layouts:a}=i.
catalog,l=a.find(h=>h.name===t)??ot(r,"actor class",t,a),c=(s?s.owner:n)?.id??0;return i.prediction.stage.spawn(l,e,c,Math.max(s?.id??0,0)).actor}despawn(t){this.#e()?.
prediction.stage.despawn(Qn(t))}};var Rn="the player left",Ws=16,Yr=.5,Vr=.1,Fs=["queued","joined","spectating","moved","spawned","despawned","playerJoined","playerLeft","mapLoaded","snapshot","\
block","reconnecting","resumed","disconnected","rejoining"],an=class{world;joined;codebook=new Xt;maxRewindS;predicting=!0;interpolating=!0;#t;#e;#n;#s;#i;#r;#o=null;#a=!1;#l=null;#c=[];#d=null;#u=-1/0;#h=!1;constructor(t){
if(this.maxRewindS=t.maxRewindS??Yr,!(this.maxRewindS>=0))throw new f("maxRewindS must be 0 or more");this.#t=t.clock??(()=>performance.now()/1e3),this.#e=new Ht(
t.onError??(e=>console.error(e))),this.#n=t,this.#s=Dn(t),this.#i=this.#y({seat:xn(t),code:null}),this.world=new on(()=>this.#i,()=>this.#l),this.#e.add("joined",
e=>this.#r.resolve(e)),this.#e.add("spectating",()=>this.#r.resolve(null)),this.#e.add("disconnected",({text:e,cause:n})=>{this.#l?.end(`disconnected: ${e}`),this.#r.
reject(new(n==="refused"?Z:U)(e))}),this.#f()}#y(t){let[e,n]=[this.#n,this.#s],s=e.dial??Bn(e,n),i=n?{...e,code:n.matchCode}:e;return new rn(i,t,s,this.#e,this.#m,
this.#p.bind(this))}#m=()=>{if(this.#h||this.#n.clock)return;let[t,e]=[this.#t(),this.#i];(!e.connected||t-e.now>Ws/2e3)&&t-this.#u>Vr&&this.#w()};#f(){this.joined=
new Promise((t,e)=>{this.#r={resolve:t,reject:e}}),this.joined.catch(()=>{}),this.#n.clock||(this.#o??=Us(this.#m,Ws)),globalThis.addEventListener?.("pagehide",
this.#v)}rejoin(){return this.reason&&(this.#a=!0,this.#f()),this.joined}#b(){let t=this.#i;t.finished||t.finish(),this.#a=this.#e.muted=!1,this.#i=this.#y(t.past),
this.#i.dialer.startOver(t.now+Tn),this.#d=this.controls,this.#l?.clear(),this.#l=null,this.#e.emit("rejoining")}#p(t,e){if(this.#l){let s=this.#i.isMoving?"the\
 client moved to another match":"the server restarted from a save";this.#l.end(s),this.#l.clear(),this.#d=this.controls}let n=new Je(t,e,this.#i,this);this.#l=n;
for(let s of this.#c.splice(0))this.#e.guard(()=>s(n.catalog));this.#e.guard(()=>n.prediction.setControls(this.#d))}get player(){return this.#a?null:this.#l?.replica.
player??null}get code(){let{code:t,playerId:e}=this.#i,n=this.#s?.hostCode;return n===void 0||!(t||e)||t?.startsWith(n)?t:n+(t??"")}get spectating(){return!this.#i.
reason&&(this.#l?.isWatching??!1)}get reason(){return this.#a?null:this.#i.reason}get serverTimeS(){return this.#i.clock?.timeS(this.#i.now)??0}get controls(){return this.#l?
this.#l.prediction.controls:this.#d}set controls(t){this.#l?.prediction.setControls(t),this.#d=t}get stats(){let{transport:t,bytesSent:e,bytesReceived:n,connection:s}=this.#i.
dialer,{predictor:i,tickS:r=0,ahead:a,behind:l}=this.#l?.prediction??{},c=i?.corrections??0,{rttS:h=0,loss:d=0}=s?.recovery??{},[u,m]=[a?.offset??0,0-(l?.offset??
0)].map(y=>y*r*1e3),b=this.#s?"relayed":"direct";return{transport:t,path:b,rttMs:h*1e3,loss:d,bytesSent:e,bytesReceived:n,corrections:c,leadMs:u,delayMs:m}}update(){
if(this.#h)throw new f("update() was called from inside an update");this.#u=this.#t(),this.#w()}#w(){this.#h=!0,this.#a&&this.#b();let t=this.#i;try{t.finished||
t.receive(this.#t()),!t.reason&&t.clock&&this.#l?.update(),t.finished||t.send()}catch(e){let n=e instanceof p?e.message:`sent something unreadable (${e})`;t.close(
{text:`protocol error: the server ${n}`,cause:"protocol"}),t.finish()}this.#h=!1,this.#E()}#g(t){this.#l?t(this.#l.catalog):this.#c.push(t)}#k(t,e,n){return this.#e.
add(n?.drawn?ht(t):t,e)}on(t,e,n){if(!Fs.includes(t))throw new f(`there is no event ${t}; there are ${Fs.join(", ")}`);if(n?.drawn&&t!=="spawned"&&t!=="despawne\
d")throw new f(`drawn is for calls, messages, changes, spawned and despawned; ${t} is not drawn`);return this.#k(t,e,n)}onChange(t,e,n,s){return this.#g(i=>{let{
fields:r}=i.under(t)[0];return r.some(a=>a.name===e)||ot(t,"field",e,r)}),this.#k(Nt(t,e),n,s)}onCall(t,e,n,s){return this.#g(i=>{let r=i.under(t)[0].calls.filter(
({toServer:a})=>!a);return r.some(a=>a.name===e)||ot(t,"call to clients",e,r)}),this.#k(yn(t,e),n,s)}onMessage(t,e,n){return this.#g(s=>s.message(t)),this.#k(bn(
t),e,n)}predict(t,e={}){let n=$n(e);this.#g(s=>Kn(s,t,n)),this.codebook.add(t,n)}send(t,e={},{reliable:n=!0}={}){if(this.#i.wish.spectate)throw new f("a spectat\
or sends no calls or messages");if(!this.#l?.replica.player)throw new f("the client has not joined; await client.joined first");this.#l.post.message(t,e,n)}upload(t,e=""){
if(this.#i.wish.spectate)throw new f("a spectator uploads nothing");if(!this.player||this.reason)throw new f("the client is not in the game; await client.joined\
 first");if(!this.#l?.bulk)throw new f("the game has no bulk channel; add Bulk() to its services");return this.#l.bulk.outbox.add(t,e)}close(t=Rn){this.#a&&this.#r.
reject(new U(t)),this.#a=!1,this.#i.close({text:t,cause:"closed"}),this.#E()}#v=()=>{let t=this.#i,{seat:e}=t.past,n=!this.reason;if(n&&e&&Ms(this.#n,e,this.code),
n&&globalThis.addEventListener("pageshow",this.#S,{once:!0}),n&&this.#n.leaveWithPage===!1)return;let s=e&&!t.wish.spectate?"reloading":"closed";t.close({text:Rn,
cause:"closed"},{text:Rn,cause:s}),t.finish(),this.#E()};#S=()=>{xn(this.#n),this.rejoin()};#E(){!this.#i.finished||this.#a||(this.#o?.(),this.#o=null,globalThis.
removeEventListener?.("pagehide",this.#v))}};var Xr=`position: fixed; top: 50%; left: 50%; z-index: 1000; transform: translate(-50%, -50%); max-width: 80vw;
  padding: 1em 1.5em; border-radius: 10px; color: #fff; background: #111e; font: 18px system-ui; text-align: center`;function Bs(o,t){let e=t??(document.body??document.
documentElement).appendChild(document.createElement("div"));t||(e.style.cssText=Xr),e.role="status";function n(i,...r){let a=Object.assign(document.createElement(
"p"),{textContent:i});e.replaceChildren(...i?[a,...r]:[]),e.hidden=!i}function s(){if(!o.reason){n(o.player||o.spectating?"":"Joining\u2026");return}let{text:i,
cause:r}=o.reason,a=r==="version",l=Object.assign(document.createElement("button"),{type:"button",textContent:a?"Reload":"Join again",onclick:()=>a?location.reload():
o.rejoin()});l.style.font="inherit",n(`${i.charAt(0).toUpperCase()}${i.slice(1)}${/[.!?…]$/.test(i)?"":"."}`,l)}for(let i of["joined","spectating","moved","di\
sconnected","rejoining"])o.on(i,s);o.on("resumed",i=>i?n("Joining\u2026"):s()),o.on("reconnecting",()=>n("Reconnecting\u2026")),o.on("queued",({note:i})=>n(i||"\
Waiting for other players\u2026")),s()}function Ld(o={}){return new an(o)}function Cd(o,t){Bs(o,t)}export{S as FieldError,B as LimitError,p as ProtocolError,Z as Refused,Rt as RequestFailed,U as TickwireError,f as UsageError,Ld as connect,Cd as showNotices};
