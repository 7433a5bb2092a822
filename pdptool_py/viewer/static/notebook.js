// Starts the viewer in a notebook's cell. anywidget loads this one module, so the others come
// as text, and are given addresses here.

const QUIET = 300; // milliseconds without news of a run, before asking for it
const BUSY = "A cell is running the network. Wait, or press the notebook's own stop button.";

function addressOf(name, modules, made) {
  if (!made.has(name)) {
    const linked = modules[name].replace(
      /from "\.\/([\w-]+\.js)"/g,
      (_, other) => `from "${addressOf(other, modules, made)}"`,
    );
    made.set(name, URL.createObjectURL(new Blob([linked], { type: "text/javascript" })));
  }
  return made.get(name);
}

async function render({ model, el }) {
  const made = new Map();
  const { mount } = await import(addressOf("app.js", model.get("modules"), made));
  made.forEach((address) => URL.revokeObjectURL(address));

  const view = Math.random().toString(36).slice(2);
  const waiting = new Map();
  let count = 0;
  const post = (request) =>
    new Promise((resolve) => {
      const id = `${view}-${count++}`;
      waiting.set(id, resolve);
      model.send({ id, request });
    });
  // The kernel would only hear of a click after the cell, when a Reset would do harm.
  const send = (request) => (page.state.running === "python" ? { error: BUSY } : post(request));

  // Where only replies bring news, as in Colab, a run is followed by empty requests.
  let asking;
  function askWhenQuiet() {
    clearTimeout(asking);
    if (page.state.running && !waiting.size) asking = setTimeout(() => post(null), QUIET);
  }

  el.classList.add("pdp-cell");
  el.dataset.lmSuppressShortcuts = "true"; // or JupyterLab would take the arrow keys
  const page = mount(el, { send, largestFile: 7e6 }); // Jupyter's messages end at 10 MB
  const receive = (message) => {
    waiting.get(message.id)?.(message);
    waiting.delete(message.id);
    askWhenQuiet();
  };
  model.on("msg:custom", receive);
  for (const name of model.get("sections")) {
    function take() {
      if (model.get(`_${name}`) !== false) page.receive({ [name]: model.get(`_${name}`) });
      askWhenQuiet();
    }
    model.on(`change:_${name}`, take);
    take();
  }
  model.send({ views: 1 });
  return () => {
    clearTimeout(asking);
    model.send({ views: -1 });
  };
}

export default { render };
