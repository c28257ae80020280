// Loads Pyodide and the game, with a progress bar, and runs the game's async function. `tickwire site` writes this file.

const here = (name) => new URL(name, import.meta.url).href;

const panel = Object.assign(document.createElement("div"), { id: "tickwire-status", role: "status" });
panel.style.cssText = `position: fixed; inset: 0; display: grid; place-content: center; justify-items: center;
  gap: 16px; padding: 24px; background: #10141ce6; color: #e8ecf4; font: 16px system-ui, sans-serif`;
const words = document.createElement("div");
words.style.cssText = "white-space: pre-wrap; overflow-wrap: anywhere; max-width: 90vw; max-height: 70vh; overflow: auto";
const bar = Object.assign(document.createElement("progress"), { max: 1, value: 0, ariaLabel: "Loading" });
bar.style.cssText = "width: min(320px, 80vw); accent-color: #5ad1b3";
const again = document.createElement("button");
again.style.cssText = "font: inherit; padding: 8px 20px";

function show(text, ...more) {
  words.textContent = text;
  panel.replaceChildren(words, ...more);
  document.body.append(panel);
}

function end(text, label, onclick) {
  again.onclick = onclick;
  again.textContent = label;
  show(text, again);
  again.focus();
}

/** Pyodide reports no progress, so every download is counted as it passes. */
function counting(fetch, onBytes) {
  return async (...request) => {
    const response = await fetch(...request);
    if (!response.ok || !response.body) return response;
    const counter = new TransformStream({
      transform(chunk, controller) {
        onBytes(chunk.length);
        controller.enqueue(chunk);
      },
    });
    const headers = new Headers(response.headers);
    // A host may not know this type, and the browser insists on it.
    if (response.url.endsWith(".wasm")) headers.set("Content-Type", "application/wasm");
    return new Response(response.body.pipeThrough(counter), { headers });
  };
}

async function download(name) {
  const response = await fetch(here(name), { cache: "no-cache" });
  if (!response.ok) throw new Error(`${name} could not be fetched (${response.status})`);
  return response.arrayBuffer();
}

const manifest = async () => JSON.parse(new TextDecoder().decode(await download("tickwire-site.json")));

async function load() {
  const site = await manifest();
  const usual = globalThis.fetch;
  let fetched = 0;
  globalThis.fetch = counting(usual, (count) => {
    fetched += count;
    bar.value = 0.9 * Math.min(fetched / site.size_bytes, 1);
  });
  try {
    const indexURL = here(site.pyodide);
    const [pyodide, game, ...wheels] = await Promise.all([
      import(`${indexURL}pyodide.mjs`).then(({ loadPyodide }) => loadPyodide({ indexURL })),
      ...["game.zip", ...site.wheels].map(download),
    ]);
    await pyodide.loadPackagesFromImports(site.imports.map((name) => `import ${name}`).join("\n"));
    show("Starting…", bar);
    const unpack = pyodide.runPython("import io, zipfile\nlambda data, to: zipfile.ZipFile(io.BytesIO(data.to_bytes())).extractall(to)");
    const packages = pyodide.runPython("import sysconfig\nsysconfig.get_path('purelib')");
    for (const wheel of wheels) unpack(wheel, packages);
    unpack(game, "/game");
    return { site, pyodide };
  } finally {
    globalThis.fetch = usual;
  }
}

// Each run imports the game's own modules anew, so that it starts as the first did.
const RUNNER = `
import importlib, os, sys

sys.path.insert(0, "/game")

async def run(module, function, on_start):
    os.chdir("/game")
    for name, each in list(sys.modules.items()):
        if str(getattr(each, "__file__", "")).startswith("/game/"):
            del sys.modules[name]
    importlib.invalidate_caches()
    try:
        main = getattr(importlib.import_module(module), function)
        on_start()
        result = await main()
    except (ModuleNotFoundError, FileNotFoundError) as error:
        error.add_note("If that is one of the game's own, and players may read it, build the site with --include.")
        raise
    except SystemExit as exit:
        result = exit.code
    finally:
        if browser := sys.modules.get("tickwire.transport.browser"):
            browser.heartbeat().close_clients()
    return str(result) if isinstance(result, str) else "The game has ended."

run
`;

async function start() {
  show("Loading…", bar);
  const { site, pyodide } = await load();
  const canvas = document.getElementById("canvas");
  if (canvas) pyodide.canvas.setCanvas2D(canvas); // Where pygame draws.
  pyodide._api._skip_unwind_fatal_error = true; // Pyodide's docs ask for this, for packages that use SDL.
  globalThis.pyodide = pyodide;
  const run = pyodide.runPython(RUNNER, { globals: pyodide.toPy({}) });

  async function play() {
    show("Starting…", bar);
    await new Promise((painted) => setTimeout(painted, 30));
    const onStart = () => {
      panel.remove();
      canvas?.focus();
    };
    await run(site.module, site.function, onStart).then(
      (text) => end(text, "Play again", playAgain),
      (error) => fail(error, playAgain),
    );
  }

  // A reload would take long, and would show the browser's own error while the server is away.
  async function playAgain() {
    show("Starting…", bar);
    const newest = await manifest().catch(() => site);
    if (newest.digest === site.digest) play();
    else location.reload();
  }

  await play();
}

function fail(error, retry) {
  console.error(error);
  end(`The game has stopped.\n\n${error.message}`, "Try again", retry);
}

// The client let go of its link when the player went to another page.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

start().catch((error) => fail(error, () => location.reload()));
