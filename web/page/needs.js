// Names what the browser lacks. It is old JavaScript, so that any browser can run it.

(function () {
  var needs = {
    WebAssembly: "WebAssembly" in window,
    "AudioWorklet, which needs the page to be opened from a file or over HTTPS":
      "AudioWorkletNode" in window && window.isSecureContext,
    DecompressionStream: "DecompressionStream" in window,
    "import maps": "supports" in HTMLScriptElement && HTMLScriptElement.supports("importmap"),
  };
  var lacks = [];
  for (var name in needs) {
    if (!needs[/** @type {keyof typeof needs} */ (name)]) lacks.push(name);
  }
  var message = document.getElementById("message");
  if (message && lacks.length > 0) {
    document.body.setAttribute("data-lacks", "true");
    message.className = "is-trouble";
    message.textContent =
      "This browser lacks " + lacks.join("; and ") + ".\nTry a current Chrome, Edge, Firefox or Safari.";
  }
})();
