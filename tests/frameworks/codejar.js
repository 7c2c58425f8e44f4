import { CodeJar } from "codejar";
import { mount } from "./code-editor.js";

mount((host, text, _options, changed) => {
  host.style.fontFamily = "monospace";
  const highlight = (code) => {
    const escaped = code.textContent.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
    code.innerHTML = escaped.replace(/\b(def|return|if)\b/g, '<span class="keyword">$1</span>');
  };
  const jar = CodeJar(host, highlight);
  jar.updateCode(text);
  jar.onUpdate(changed);
  return { text: () => jar.toString() };
});
