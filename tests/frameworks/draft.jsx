// An empty editor. `window.blocks` asks its state, not its DOM.

import "./node-global.js";
import { CompositeDecorator, Editor, EditorState } from "draft-js";
import { useState } from "react";
import { createRoot } from "react-dom/client";

const links = {
  strategy: (block, found) => block.findEntityRanges((character) => character.getEntity(), found),
  component: ({ contentState, entityKey, children }) => (
    <a href={contentState.getEntity(entityKey).getData().url}>{children}</a>
  ),
};

function App() {
  const [state, setState] = useState(EditorState.createEmpty(new CompositeDecorator([links])));
  const blocks = state.getCurrentContent().getBlocksAsArray();
  window.blocks = () => blocks.map((block) => [block.getType(), block.getText()]);
  return <Editor ariaLabel="Message" editorState={state} onChange={setState} />;
}

createRoot(document.getElementById("app")).render(<App />);
