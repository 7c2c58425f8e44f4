// An editor in a frame, on the HTML in #app. `window.html` is what it would save.

import tinymce from "tinymce";
import "tinymce/icons/default/icons.js";
import "tinymce/models/dom/model.js";
import "tinymce/plugins/lists/plugin.js";
import "tinymce/skins/ui/oxide/skin.css";
import "tinymce/themes/silver/theme.js";

tinymce.init({
  selector: "#app",
  license_key: "gpl",
  plugins: "lists",
  skin: false,
  content_css: false,
  iframe_aria_text: "Message",
});

window.html = () => tinymce.activeEditor.getContent();
