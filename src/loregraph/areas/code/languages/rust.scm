(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @function
(struct_item name: (_) @name) @class
(enum_item name: (_) @name) @class
(union_item name: (_) @name) @class
(trait_item name: (_) @name) @class
(const_item name: (_) @name (#not-eq? @name "_")) @constant
(static_item name: (_) @name) @constant
(impl_item type: (_) @owner) @extension
(mod_item name: (_) @name body: (_)) @namespace
(closure_expression) @lambda
[(match_arm) (for_expression) (if_expression) (enum_variant)] @block
(impl_item trait: (_) @base)
(trait_item bounds: (trait_bounds (_) @base))
[(use_declaration) (mod_item !body)] @import

(type_item name: (_) @target type: (_) @alias)
(field_declaration name: (_) @target type: (_) @type)
(parameter pattern: (_) @target type: (_) @type)
(closure_parameters (_) @target)
(type_parameter name: (_) @target bounds: (trait_bounds (_) @alias))
(let_declaration pattern: (_) @target type: (_) @type)
(let_declaration pattern: (_) @target value: (_) @value) @shadowing
(let_condition pattern: (_) @target value: (_) @value)
(match_pattern . (tuple_struct_pattern) @target)
(for_expression pattern: (_) @target value: (_) @each)
(function_item return_type: (_) @returns)
(function_signature_item return_type: (_) @returns)

(call_expression function: (_) @call)
(token_tree (identifier) @call . (token_tree . "("))
(arguments [(identifier) (scoped_identifier)] @read)
[(type_identifier) (scoped_type_identifier)] @read
((identifier) @read (#match? @read "^_?[A-Z][A-Z0-9_]+$"))
(scoped_identifier name: (_) @unread (#match? @unread "^_?[A-Z][A-Z0-9_]+$"))
(scoped_identifier name: (_) @_name (#match? @_name "^_?[A-Z][A-Z0-9_]+$")) @read
(use_declaration argument: (scoped_identifier) @unread)
(token_tree (string_literal) @unparsed (#match? @unparsed "\\{[A-Z]"))
(use_list (identifier) @unread)
(scoped_type_identifier name: (_) @unread)

[(line_comment) (block_comment)] @comment
(attribute_item) @attribute
[(string_content) (char_literal)] @verbatim
[(tuple_expression) (tuple_type)] @nesting
