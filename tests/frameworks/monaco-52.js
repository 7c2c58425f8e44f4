// The last version that takes its keys through a text area in every browser.
import * as monaco from "monaco-editor-52/esm/vs/editor/edcore.main.js";
import "monaco-editor-52/esm/vs/basic-languages/python/python.contribution.js";
import { mountMonaco } from "./monaco-page.js";

mountMonaco(monaco);
