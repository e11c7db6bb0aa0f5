(function_declaration name: (_) @name) @function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name) @function
(method_elem name: (_) @name) @function
(type_spec name: (_) @name) @class
(type_spec name: (_) @name type: [(struct_type (field_declaration_list) @body) (interface_type "{" @body)]) @class
(const_spec (identifier) @name (#not-eq? @name "_")) @constant
[(func_literal) (function_type)] @lambda
[(block) (if_statement) (for_statement) (type_switch_statement)] @block
(field_declaration !name type: (_) @base)
(type_elem . (generic_type) @base .)
(type_elem . [(type_identifier) (qualified_type)] @base .)
(type_spec type: (struct_type (field_declaration_list (field_declaration !name type: (_) @embedded))))
(type_spec type: (interface_type) @interface)
(type_spec type: [(slice_type) (array_type) (map_type) (function_type)] @aliased)
(import_spec) @import

(type_alias name: (_) @target type: (_) @alias)
(field_declaration name: (_) @target type: (_) @type)
(parameter_declaration name: (_) @target type: (_) @type) @parameter
(variadic_parameter_declaration name: (_) @target type: (_) @elements) @parameter
(var_spec name: (_) @target type: (_) @type)
(type_parameter_declaration name: (_) @target type: (type_constraint (_) @alias))
(var_spec . name: (_) @target value: (expression_list . (_) @value))
(short_var_declaration left: (_) @target right: (_) @value) @shadowing
(type_switch_statement alias: (_) @target)
(type_switch_statement alias: (_) @target (type_case type: (_) @type))
(range_clause left: (expression_list . (_) @target))
(range_clause left: (expression_list (_) . (_) @target) right: (_) @item)
(function_declaration result: (_) @returns)
(function_type result: (_) @returns)
(func_literal result: (_) @returns)
(method_declaration result: (_) @returns)
(method_elem result: (_) @returns)

(call_expression function: (_) @call)
(type_conversion_expression type: (generic_type) @call) ; as `F[T](x)` is read
(_expression/identifier) @read
[(selector_expression) (type_identifier) (qualified_type)] @read
(keyed_element . (literal_element (identifier) @unread))
(composite_literal type: (map_type) body: (_ (keyed_element . (literal_element (identifier) @unparsed))))
(qualified_type name: (_) @unread)

(comment) @comment
[(interpreted_string_literal) (raw_string_literal) (rune_literal)] @verbatim
(return_statement) @nesting
