; An element calls its component. A name in lower case is HTML's.
(jsx_opening_element name: (_) @call (#match? @call "^[A-Z]|\\."))
(jsx_self_closing_element name: (_) @call (#match? @call "^[A-Z]|\\."))
(jsx_text) @prose
