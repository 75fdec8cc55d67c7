// Copies the token, and uploads a bot without leaving the page, so that a refusal keeps the files.
(function () {
  // Going back to the page after signing out must not send the form to join again.
  const address = document.querySelector("[data-address]")?.dataset.address;
  if (address) history.replaceState(null, "", address);

  // On the document, since live.js may replace the elements.
  function on(type, selector, handle) {
    document.addEventListener(type, (event) => {
      const target = event.target.closest?.(selector);
      if (target) handle(target, event);
    });
  }

  on("click", "[data-copy-from]", async (button) => {
    const text = document.getElementById(button.dataset.copyFrom);
    const label = button.firstElementChild;
    try {
      await navigator.clipboard.writeText(text.textContent);
      label.textContent = "Copied";
    } catch {
      // Over plain HTTP there is no navigator.clipboard.
      getSelection().selectAllChildren(text);
      label.textContent = document.execCommand("copy") ? "Copied" : "Selected";
    }
    setTimeout(() => (label.textContent = "Copy"), 3000);
  });

  const pathOf = (file) => file.webkitRelativePath || file.name;

  function say(form, ...words) {
    const input = form.elements.bot;
    form.querySelector(".field-error")?.remove();
    input.ariaInvalid = words.length ? "true" : null;
    input.removeAttribute("aria-describedby");
    if (!words.length) return;
    const message = document.createElement("p");
    Object.assign(message, { id: "upload-bot-error", className: "field-error", role: "alert" });
    message.append(...words);
    input.setAttribute("aria-describedby", message.id);
    input.closest("label").after(message);
  }

  function choose(form, files) {
    const list = new DataTransfer();
    for (const file of files) list.items.add(file);
    form.elements.bot.files = list.files;
    say(form);
  }

  // The bulk of what the server would drop anyway (bots/clutter.py), which need not travel.
  async function withoutClutter(files) {
    const folders = [];
    for (const file of files) {
      const folder = pathOf(file).slice(0, -file.name.length);
      let names = [];
      if (file.name === "pyvenv.cfg") names = ["bin", "Scripts", "lib", "Lib", "lib64", "include", "Include", "share"];
      if (file.name === "bot.toml" && /^build *= *["'[]+\w/m.test(await file.text())) names = ["node_modules", "target", "build", "dist"];
      folders.push(...names.map((name) => `${folder}${name}/`));
    }
    return files.filter(
      (file) => !/\/(\.git|\.venv|__pycache__)\//.test(pathOf(file)) && !folders.some((folder) => pathOf(file).startsWith(folder)),
    );
  }

  on("change", ".upload [name=bot]", (input) => say(input.form));
  on("click", "[data-choose-folder]", (button) => button.form.querySelector("[webkitdirectory]").click());
  on("change", ".upload [webkitdirectory]", async (input) => {
    choose(input.form, await withoutClutter([...input.files]));
    input.value = "";
  });
  on("dragover", ".upload .drop", (zone, event) => (event.preventDefault(), zone.classList.add("over")));
  on("dragleave", ".upload .drop", (zone) => zone.classList.remove("over"));
  on("drop", ".upload .drop", (zone, event) => {
    event.preventDefault();
    zone.classList.remove("over");
    const form = zone.closest("form");
    const isFolder = (item) => item.webkitGetAsEntry()?.isDirectory;
    if ([...event.dataTransfer.items].some(isFolder)) say(form, 'For a folder, press "Choose a folder".');
    else choose(form, event.dataTransfer.files);
  });

  on("submit", ".upload", (form, event) => {
    event.preventDefault();
    const progress = form.querySelector("progress");
    if (!progress.hidden) return;
    const files = [...form.elements.bot.files];
    const megabytes = files.reduce((sum, file) => sum + file.size, 0) / 1e6;
    if (megabytes > form.dataset.megabytes) {
      const size = Math.ceil(megabytes * 10) / 10;
      return say(form, `That is ${size} MB, and the limit is ${form.dataset.megabytes} MB. Leave out what the bot does not need. "Choose a folder" skips .git and .venv.`);
    }
    const body = new FormData();
    for (const file of files) body.append("bot", file, pathOf(file));
    const request = new XMLHttpRequest();
    request.open("POST", form.action);
    request.responseType = "document";
    request.upload.onprogress = (sent) => (progress.value = sent.loaded / sent.total);
    request.onloadend = () => {
      if (request.status === 200) return location.assign(request.responseURL);
      progress.hidden = true;
      if (request.status === 401) return location.reload();
      const find = (selector) => request.response?.querySelector(selector);
      const reason = find("#upload-bot-error") ?? find("main h1 + p");
      say(form, ...(reason?.childNodes ?? ["That did not arrive. Check your connection, and choose the file again if you have edited it since."]));
    };
    say(form);
    progress.hidden = false;
    request.send(body);
  });
})();
