(function_definition name: (_) @name) @function
(program (variable_assignment name: (variable_name) @name (#match? @name "^_?[A-Z][A-Z0-9_]+$") (#not-any-of? @name "IFS" "PATH")) @constant)
(program (declaration_command (variable_assignment name: (variable_name) @name (#match? @name "^_?[A-Z][A-Z0-9_]+$")
  (#not-any-of? @name "IFS" "PATH"))) @constant)
(command) @import

(declaration_command "local" [(variable_name) @target (variable_assignment name: (variable_name) @target)]
  (#match? @target "^_?[A-Z][A-Z0-9_]+$"))

(command name: (_) @call)
(command name: (_) @_verb . argument: [(word) (string) (raw_string)] @call (#any-of? @_verb "trap" "run" "time"))
(simple_expansion (variable_name) @read (#match? @read "^_?[A-Z][A-Z0-9_]+$"))
(expansion (variable_name) @read (#match? @read "^_?[A-Z][A-Z0-9_]+$"))
(subscript name: (variable_name) @read (#match? @read "^_?[A-Z][A-Z0-9_]+$"))
(binary_expression (variable_name) @read (#match? @read "^_?[A-Z][A-Z0-9_]+$"))

(comment) @comment
[(string_content) (raw_string) (ansi_c_string) (heredoc_body)] @verbatim
(command (_) @nesting)
[(command) (word) (variable_assignment)] @nesting
