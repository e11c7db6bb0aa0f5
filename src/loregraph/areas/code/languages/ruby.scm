(method name: (_) @name) @function
(singleton_method name: (_) @name) @function
(call !receiver method: (identifier) @case arguments: (argument_list . (string) @label) block: (_) @function
  (#any-of? @case "it" "xit" "specify" "scenario" "test")) @whole
(call method: (identifier) @suite arguments: (argument_list . [(string) (constant) (scope_resolution)] @label) block: (_) @function
  (#any-of? @suite "describe" "context" "feature" "shared_examples")) @whole
(class name: (_) @name) @class
(module name: (_) @name) @class
(assignment left: (constant) @name) @constant
(operator_assignment left: (constant) @name) @constant
[(block) (do_block) (lambda)] @block
(superclass (_) @base)
(call !receiver method: (identifier) @_verb arguments: (argument_list [(constant) (scope_resolution)] @mixin)
  (#any-of? @_verb "include" "prepend" "extend"))
(call !receiver method: (identifier) @_verb (#any-of? @_verb "require" "require_relative")) @import

(method_parameters (identifier) @target)
(block_parameters (identifier) @target)
(lambda_parameters (identifier) @target)
(optional_parameter name: (_) @target value: (_) @value)
(keyword_parameter name: (_) @target)
(block_parameter name: (_) @target)
(splat_parameter name: (_) @target)
(hash_splat_parameter name: (_) @target)
(exception_variable (_) @target)
(assignment left: [(identifier) (constant) (instance_variable) (left_assignment_list)] @target right: (_) @value)
(operator_assignment left: [(identifier) (instance_variable)] @target right: (_) @value)
(return (argument_list . (_) @return))
(method body: (body_statement (_) @return .))
(singleton_method body: (body_statement (_) @return .))

(call method: (_) @at) @call
(call receiver: (identifier) @call (#eq? @call "new"))
(body_statement (identifier) @call (#eq? @call "new"))
(super) @read
; A bare name that is no variable calls a method.
(program (identifier) @read)
(body_statement [(identifier) (constant)] @read)
(block_body (identifier) @read)
(then (identifier) @read)
(else (identifier) @read)
(argument_list [(identifier) (constant) (scope_resolution)] @read)
(array [(identifier) (constant)] @read)
(pair value: [(identifier) (constant)] @read)
(assignment right: [(identifier) (constant) (scope_resolution)] @read)
(operator_assignment right: [(identifier) (constant)] @read)
(binary [(identifier) (constant)] @read)
(unary [(identifier) (constant)] @read)
(interpolation [(identifier) (constant)] @read)
(conditional [(identifier) (constant)] @read)
(element_reference [(identifier) (constant)] @read)
(if condition: (identifier) @read)
(unless condition: (identifier) @read)
(if_modifier (identifier) @read)
(unless_modifier (identifier) @read)

((constant) @read (#match? @read "^_?[A-Z][A-Z0-9_]+$"))
(scope_resolution name: (_) @unread (#match? @unread "^_?[A-Z][A-Z0-9_]+$"))
(scope_resolution name: (_) @_name (#match? @_name "^_?[A-Z][A-Z0-9_]+$")) @read
(comment) @comment
[(string_content) (heredoc_content)] @verbatim
[(interpolation) (return)] @nesting
