"""The tasks that have no solver, by the reason."""

LEFT_OUT = {
    "the answer is in shapes, colours or positions, which takes a model that reads screenshots": """
        ascending-numbers bisect-angle circle-center click-color click-menu-2 click-shades
        click-shape count-shape count-sides daily-calendar drag-circle drag-cube drag-shapes
        drag-shapes-2 drag-single-shape draw-circle draw-line find-midpoint grid-coordinate
        highlight-text highlight-text-2 hot-cold identify-shape number-checkboxes resize-textarea
        right-angle tic-tac-toe use-colorwheel use-colorwheel-2 visual-addition""",
    "scored by timing, or on a page that moves by itself": """
        button-delay chase-circle hover-shape moving-items simon-says stock-market""",
    "the sentence takes a language model to understand": """
        click-checkboxes-soft email-inbox-forward-nl email-inbox-forward-nl-turk
        email-inbox-nl-turk""",
    "it asks for a text area or a text input, and a view calls both a textbox": "click-widget",
}
