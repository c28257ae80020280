// The client's values as JSON, in the form that zoo.py gives Python's.

export function plain(value) {
  if (typeof value === "bigint") return { bigint: String(value) };
  if (typeof value !== "object" || value === null) return value ?? null;
  if (value instanceof Uint8Array) return { bytes: Array.from(value, (b) => b.toString(16).padStart(2, "0")).join("") };
  if (value instanceof Set) return { set: plain([...value]) };
  if (value instanceof Map) return { map: plain([...value]) };
  if (value instanceof Error) return `${value.name}: ${value.message}`;
  if (Array.isArray(value)) return value.map(plain);
  if ("alive" in value) return { [value.$type ? "actor" : "player"]: value.id };
  const { $type, ...fields } = value;
  return Object.fromEntries(Object.entries(fields).map(([name, item]) => [name, plain(item)]));
}

export function plainWorld(world) {
  const entry = (actor) => {
    const { id, ...fields } = actor;
    return [id, { ...plain({ ...fields, owner: actor.owner }), $type: actor.$type }];
  };
  return Object.fromEntries(world.all().map(entry));
}
