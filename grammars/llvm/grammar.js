// The structure of LLVM IR: where each entity, block and instruction begins, and what kind each token is.
//
// Every text parses without an error node. The scanner yields the tokens that can only begin something, and
// whatever else follows belongs to the thing last begun. irlens reads the exact syntax from there.

const NAME = /[-a-zA-Z$._0-9]+/;
const STRING = /"[^"\r\n]*"?/;
const C_COMMENT = /\/\*([^*\/]|[*]+[^*\/]|\/+[^*\/])*\*+\//;
const named = (sigil) => token(seq(sigil, choice(NAME, STRING)));
const begunBy = ($, ...start) => prec.right(seq(...start, repeat($._item)));

module.exports = grammar({
  name: 'llvm',

  extras: ($) => [/[ \t\r\n]/, $.comment],

  externals: ($) => [
    $._define,
    $._declare,
    $._attributes,
    $._directive,
    $._defined_global,
    $._defined_type,
    $._defined_comdat,
    $._defined_metadata,
    $._hundredth_metadata,
    $._defined_summary,
    $._body_open,
    $._body_close,
    $.label,
    $._result,
    $.opcode,
    $._null_character,
    $._in_brackets, // Never yielded: the scanner asks whether it could be.
  ],

  inline: ($) => [$._item, $._token],

  rules: {
    module: ($) => repeat(choice($.function_definition, $.function_declaration, $.entities, $.metadata)),

    function_declaration: ($) => begunBy($, alias($._declare, 'declare')),
    function_definition: ($) => prec.right(seq($.header, optional($.body))),
    header: ($) => begunBy($, alias($._define, 'define')),

    body: ($) => prec.right(seq(
      choice(alias($._body_open, '{'), $.block),
      optional(alias($._stray, $.instruction)),
      repeat($.block),
      optional(alias($._body_close, '}')),
    )),

    block: ($) => prec.right(seq(
      choice(seq($.label, optional(alias($._stray, $.instruction))), $.instruction),
      repeat($.instruction),
    )),

    instruction: ($) => choice(
      begunBy($, field('result', alias($._result, $.local_name)), '=', optional($.opcode)),
      begunBy($, $.opcode),
    ),

    // Runs are single nodes, so that a reader passes over thousands of lines in one step.
    entities: ($) => prec.right(seq(choice($._entity, alias($._stray, $.stray_text)), repeat($._entity))),
    // A new run begins at every hundredth number, so that an edit leaves all runs but one as they were.
    metadata: ($) => prec.right(seq(
      choice($.metadata_definition, alias($._hundredth_definition, $.metadata_definition)),
      repeat($.metadata_definition),
    )),

    _entity: ($) => choice(
      $.global_definition,
      $.type_definition,
      $.comdat_definition,
      $.attribute_group,
      $.summary_entry,
      $.directive,
    ),

    global_definition: ($) => begunBy($, field('name', alias($._defined_global, $.global_name))),
    type_definition: ($) => begunBy($, field('name', alias($._defined_type, $.local_name))),
    comdat_definition: ($) => begunBy($, field('name', alias($._defined_comdat, $.comdat_name))),
    attribute_group: ($) => begunBy($, alias($._attributes, 'attributes')),
    summary_entry: ($) => begunBy($, field('name', alias($._defined_summary, $.summary_name)), $.contents),
    directive: ($) => begunBy($, alias($._directive, $.keyword)),
    metadata_definition: ($) =>
      begunBy($, field('name', alias($._defined_metadata, $.metadata_name)), $.contents),

    _hundredth_definition: ($) =>
      begunBy($, field('name', alias($._hundredth_metadata, $.metadata_name)), $.contents),

    _stray: ($) => prec.right(repeat1($._item)),
    _item: ($) => choice($._token, $._brackets, ')', '}'),

    _brackets: ($) => prec.right(seq($._open_brackets, optional(choice(')', '}', $._in_brackets)))),
    _open_brackets: ($) => choice('(', '{', prec(1, seq($._open_brackets, choice($._token, $._brackets)))),

    _token: ($) => choice(
      $.local_name,
      $.global_name,
      $.metadata_name,
      $.comdat_name,
      $.attribute_group_name,
      $.type,
      $.number,
      $.string,
      $.keyword,
      '=',
      $._punctuation,
      $._null_character,
    ),

    local_name: (_) => named('%'),
    global_name: (_) => named('@'),
    comdat_name: (_) => named('$'),
    metadata_name: (_) => /![-a-zA-Z$._0-9\\]+/,
    attribute_group_name: (_) => /#[0-9]+/,
    type: (_) => /[ib][0-9]+|ptr|void|half|bfloat|float|double|fp128|ppc_fp128|x86_(fp80|amx|mmx)|label|token|metadata/,
    number: (_) => /[-+]?[0-9]+(\.[0-9]*([eE][-+]?[0-9]+)?)?|[usf]?0x[KLMHR]?[0-9a-fA-F]+|[-+]?0x[0-9a-fA-F]+\.[0-9a-fA-F]*[pP][-+]?[0-9]+|[-+](inf|[qs]?nan)/,
    string: (_) => token(seq(optional(/[c!]/), STRING)),
    keyword: (_) => /[a-zA-Z_][a-zA-Z_0-9]*/,
    contents: (_) => /=([^;"\r\n]|"[^"\r\n]*")*/,

    // Comment lines that follow each other are one token.
    comment: (_) => token(choice(/;[^\r\n]*([\r\n]+[ \t]*;[^\r\n]*)*/, C_COMMENT)),

    _punctuation: (_) => /[^ \t\r\n]/,
  },
});
