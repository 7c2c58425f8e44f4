import * as monaco from "monaco-editor/editor/editor.api.js";
import "monaco-editor/features/find/register.js";
import "monaco-editor/languages/definitions/python/register.js";
import { mountMonaco } from "./monaco-page.js";

mountMonaco(monaco);
