// The player's name, which the tab keeps through a reload.

/** @param {string} key @param {string} otherwise */
function recall(key, otherwise) {
  try {
    return sessionStorage.getItem(key) ?? otherwise;
  } catch {
    return otherwise; // The browser lets this page store nothing.
  }
}

/** @param {string} key @param {string} value */
function keep(key, value) {
  try {
    sessionStorage.setItem(key, value);
  } catch {}
  return value;
}

/** A reload gets its seat back only if it logs in just as before, so a new name is given by a call.
 * @param {string | null} asked */
export function loginName(asked) {
  return asked?.slice(0, 16) ?? keep("login", recall("login", `guest ${10 + Math.floor(Math.random() * 90)}`));
}

/**
 * @param {HTMLInputElement} box
 * @param {import("./tickwire.js").Client<import("./arena.js").Arena>} client
 * @param {string} login
 */
export function attachNameBox(box, client, login) {
  const key = `name of ${login}`;
  function rename() {
    const name = keep(key, box.value.trim() || login);
    if (client.player && !client.reason) client.world.mine("Ship")?.rename(name);
  }
  box.value ||= recall(key, login);
  box.oninput = rename;
  box.onfocus = () => box.select();
  box.onkeydown = ({ key }) => {
    if (key === "Enter" || key === "Escape") box.blur();
  };
  client.on("joined", rename);
}
