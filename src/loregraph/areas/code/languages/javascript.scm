(field_definition property: (_) @name value: [(arrow_function) (function_expression)] @function)
(field_definition property: (_) @target value: (_) @value)
(class_heritage (_) @base)
(formal_parameters (_) @target)
