; A stretch of the template, which `code` has turned into a block of names.
(program (statement_block) @block)
(program (statement_block) @template)

; Vue's Options API.
(export_statement value: [(object) @options (call_expression arguments: (arguments . (object) @options))])
(export_statement value: (call_expression arguments: (arguments . (object) @object)))
(pair key: (_) @_option value: (object) @object (#any-of? @_option "methods" "computed"))
(pair key: (_) @_option value: (object (pair key: (property_identifier) @name value: [(arrow_function) (function_expression)] @function))
  (#any-of? @_option "methods" "computed" "watch"))
