(field_definition property: (_) @name value: [(arrow_function) (function_expression)] @function)
(field_definition property: (_) @target value: (_) @value)
(field_definition property: (_) @name value: (_) (#match? @name "^_?[A-Z][A-Z0-9_]+$")) @constant
(class_heritage (_) @base)
(formal_parameters (_) @target)
