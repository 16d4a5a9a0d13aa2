// The structure of an LLZK file: chunks, aliases, ops, regions and block labels, over typed tokens.
//
// Every text parses, with no error node, so a mistake never reaches beyond its own op and an incremental
// parse equals a fresh one. src/scanner.c decides where a statement ends and what a brace opens. What each op
// takes after its name is in the op table (analysis/irlens/llzk/ops), which can say what it expected.

const NAME = /[A-Za-z_][A-Za-z0-9_$.]*/;
const SUFFIX = choice(/[0-9]+/, /[A-Za-z_$.\-][A-Za-z0-9_$.\-]*/);
// A string that is left open ends at a brace or with its line, so that it swallows no region.
const STRING = /"([^"\\\r\n]|\\[^\r\n])*"|"[^"{}\r\n]*/;

module.exports = grammar({
  name: 'llzk',

  externals: $ => [
    $._end,
    $._first_result,
    $.op_name,
    $._nameless,
    $._alias_name,
    $._label_name,
    $._region_open,
    $._group_open,
    $._stray,
    $.missing_brace,
    $.chunk_separator,
    $.comment,
    $.metadata,
    $._batch_end,
  ],

  extras: $ => [/[ \t\r\n]/, $.comment],

  inline: $ => [$._statement, $._part, $._token],

  rules: {
    source_file: $ => repeat(choice($._batch, $.aliases, $.chunk_separator, $.metadata, alias('}', $.stray_brace))),

    // An incremental parse reuses no part of a `repeat`, only its items. These make the items few and large.
    _batch: $ => seq($._statement, repeat($._statement), $._batch_end),

    // A batch too. Printers write an alias for each op's location, and these are skipped by the batch.
    aliases: $ => seq($.alias_definition, repeat($.alias_definition), $._batch_end),

    _statement: $ => choice($.operation, $.block_label),

    operation: $ => seq(
      choice(
        seq($.results, optional(field('name', $.op_name))),
        field('name', $.op_name),
        seq($._nameless, $._part),
      ),
      repeat($._part),
      $._end,
    ),

    results: $ => seq(alias($._first_result, $.value), repeat(choice($.value, $.number, ',', ':')), '='),

    alias_definition: $ => seq(field('name', alias($._alias_name, $.alias_name)), repeat($._part), $._end),

    block_label: $ => seq(field('name', alias($._label_name, $.block_name)), repeat($._part), $._end),

    region: $ => seq(alias($._region_open, '{'), repeat(choice($._batch, $.aliases)), choice('}', $.missing_brace)),

    // Braces that hold no ops: attributes, a pod's initialisers, map operands.
    group: $ => seq(alias($._group_open, '{'), repeat(choice($._token, $.group)), '}'),

    _part: $ => choice($._token, field('region', $.region), $.group),

    _token: $ => choice(
      $.value, $.symbol, $.type_name, $.attribute_name, $.block_name, $.word, $.number, $.string,
      '(', ')', '[', ']', '<', '>', ',', ':', '::', '=', '->', '?', '+', '-', '*',
      $.stray, alias($._stray, $.stray),
    ),

    value: _ => token(seq('%', SUFFIX, optional(/#[0-9]+/))),
    symbol: _ => token(seq('@', choice(NAME, STRING))),
    type_name: _ => token(seq('!', SUFFIX)),
    attribute_name: _ => token(seq('#', SUFFIX)),
    block_name: _ => token(seq('^', SUFFIX)),
    word: _ => NAME,
    number: _ => /0x[0-9A-Fa-f]+|[0-9]+(\.[0-9]*([eE][+\-]?[0-9]+)?)?/,
    string: _ => STRING,
    comment: _ => /\/\/[^\r\n]*/,
    stray: _ => /[^ \t\r\n{}()\[\]<>:=?+*,"A-Za-z0-9_\-]/,
  },
});
