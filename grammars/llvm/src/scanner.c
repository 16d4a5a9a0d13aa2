// Finds the tokens that begin an entity, a block or an instruction, and the braces of a function's body.
// It keeps no state: where it stands follows from the tokens that the parser would take.
#include <stdlib.h>
#include <string.h>

#include "tree_sitter/parser.h"

typedef enum {
    DEFINE,
    DECLARE,
    ATTRIBUTES,
    DIRECTIVE,
    DEFINED_GLOBAL,
    DEFINED_TYPE,
    DEFINED_COMDAT,
    DEFINED_METADATA,
    HUNDREDTH_METADATA,
    DEFINED_SUMMARY,
    BODY_OPEN,
    BODY_CLOSE,
    LABEL,
    RESULT,
    OPCODE,
    NULL_CHARACTER,
    IN_BRACKETS,
    NONE,
} Token;

// Longer words are cut, and then equal none of those below.
typedef char Word[24];

enum { MAX_FLAGS = 8 };

// Each list is sorted.
static const Word OPCODES[] = {
    "alloca", "atomicrmw", "br", "call", "callbr", "catchpad", "catchret", "catchswitch", "cleanuppad",
    "cleanupret", "cmpxchg", "fence", "freeze", "indirectbr", "invoke", "landingpad", "load", "musttail",
    "notail", "phi", "resume", "ret", "store", "switch", "tail", "unreachable", "uselistorder", "va_arg",
};
static const Word EXPRESSION_OPCODES[] = {
    "add", "addrspacecast", "and", "ashr", "bitcast", "extractelement", "extractvalue", "fadd", "fcmp",
    "fdiv", "fmul", "fneg", "fpext", "fptosi", "fptoui", "fptrunc", "frem", "fsub", "getelementptr", "icmp",
    "insertelement", "insertvalue", "inttoptr", "lshr", "mul", "or", "ptrtoaddr", "ptrtoint", "sdiv",
    "select", "sext", "shl", "shufflevector", "sitofp", "srem", "sub", "trunc", "udiv", "uitofp", "urem",
    "xor", "zext",
};
static const Word TYPES[] = {
    "bfloat", "double", "float", "fp128", "half", "ppc_fp128", "ptr", "target", "void", "x86_amx",
    "x86_fp80", "x86_mmx",
};
static const Word DIRECTIVES[] = {"deplibs", "module", "source_filename", "uselistorder", "uselistorder_bb"};

static int compare(const void *word, const void *entry) { return strcmp(word, entry); }

#define IS_IN(word, list) (bsearch(word, list, sizeof list / sizeof(Word), sizeof(Word), compare) != NULL)

static bool is(const char *word, const char *other) { return strcmp(word, other) == 0; }
static bool is_digit(int32_t c) { return c >= '0' && c <= '9'; }
static bool is_line_end(int32_t c) { return c == '\n' || c == '\r'; }
static bool is_space(int32_t c) { return c == ' ' || c == '\t' || is_line_end(c); }

static bool is_type(const char *word) {
    return ((word[0] == 'i' || word[0] == 'b') && is_digit(word[1])) || IS_IN(word, TYPES);
}

static bool is_name_character(int32_t c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '-' || c == '$' ||
           c == '.' || c == '_' || c == '\\';
}

static void advance(TSLexer *lexer) { lexer->advance(lexer, false); }

static bool take(TSLexer *lexer, int32_t c) {
    if (lexer->lookahead != c) return false;
    advance(lexer);
    return true;
}

static void pass_blanks(TSLexer *lexer) {
    while (lexer->lookahead == ' ' || lexer->lookahead == '\t') advance(lexer);
}

static bool at_line_end(TSLexer *lexer) { return is_line_end(lexer->lookahead) || lexer->eof(lexer); }

// Passes spaces and comments, and tells whether a line ended among them.
static bool pass_gap(TSLexer *lexer) {
    bool line_ended = false;
    while (is_space(lexer->lookahead) || lexer->lookahead == ';') {
        line_ended |= is_line_end(lexer->lookahead);
        if (lexer->lookahead != ';') advance(lexer);
        else while (!at_line_end(lexer)) advance(lexer);
    }
    return line_ended;
}

static bool read_word(TSLexer *lexer, Word word) {
    size_t length = 0;
    for (; is_name_character(lexer->lookahead); advance(lexer)) {
        if (length < sizeof(Word) - 1) word[length++] = (char)lexer->lookahead;
    }
    word[length] = '\0';
    return length > 0;
}

static bool read_next_word(TSLexer *lexer, Word word) {
    pass_gap(lexer);
    return read_word(lexer, word);
}

static bool pass_string(TSLexer *lexer) {
    if (!take(lexer, '"')) return false;
    while (lexer->lookahead != '"' && !at_line_end(lexer)) advance(lexer);
    return take(lexer, '"');
}

static bool pass_name(TSLexer *lexer) {
    Word word;
    return lexer->lookahead == '"' ? pass_string(lexer) : read_word(lexer, word);
}

// Ends the token here, and tells whether `=` follows.
static bool is_assigned(TSLexer *lexer) {
    lexer->mark_end(lexer);
    while (is_space(lexer->lookahead)) advance(lexer);
    return take(lexer, '=');
}

static Token definition(TSLexer *lexer, Token token) {
    advance(lexer);
    return pass_name(lexer) && is_assigned(lexer) ? token : NONE;
}

static Token metadata_definition(TSLexer *lexer) {
    Word word;
    advance(lexer);
    if (!read_word(lexer, word) || !is_assigned(lexer)) return NONE;
    size_t length = strlen(word);
    return length > 2 && is(word + length - 2, "00") ? HUNDREDTH_METADATA : DEFINED_METADATA;
}

static Token local_definition(TSLexer *lexer) {
    Word word;
    if (definition(lexer, RESULT) == NONE) return NONE;
    return read_next_word(lexer, word) && is(word, "type") ? DEFINED_TYPE : RESULT;
}

// A brace in a function's header opens the body, unless it begins a structure.
static Token opening_brace(TSLexer *lexer, bool in_brackets) {
    Word word;
    advance(lexer);
    lexer->mark_end(lexer);
    bool line_ended = pass_gap(lexer), opens_body;
    if (take(lexer, '}')) {
        opens_body = line_ended || (!in_brackets && (pass_gap(lexer) || lexer->eof(lexer)));
    } else if (take(lexer, '%')) {
        pass_name(lexer);
        pass_blanks(lexer);
        opens_body = lexer->lookahead == '=' || (line_ended && lexer->lookahead != ',');
    } else if (read_word(lexer, word)) {
        opens_body = lexer->lookahead == ':' || (!is_type(word) && (line_ended || !in_brackets));
    } else {
        opens_body = lexer->lookahead != '[' && lexer->lookahead != '<' && lexer->lookahead != '{' &&
                     (line_ended || !in_brackets);
    }
    return opens_body ? BODY_OPEN : NONE;
}

// After its flags a constant expression has a parenthesis, where an instruction has a type.
static bool is_constant_expression(TSLexer *lexer) {
    Word word;
    for (int flags = 0; flags < MAX_FLAGS && read_next_word(lexer, word); flags++) {
        if (is_type(word)) return false;
    }
    return lexer->lookahead == '(';
}

// `tail call` and `atomicrmw add` are one token, lest the second word begin another instruction.
static Token opcode(TSLexer *lexer, Word word) {
    if (is(word, "tail") || is(word, "musttail") || is(word, "notail")) {
        if (read_next_word(lexer, word) && is(word, "call")) lexer->mark_end(lexer);
    } else if (is(word, "atomicrmw")) {
        while (read_next_word(lexer, word) && !is_type(word)) {
            lexer->mark_end(lexer);
            if (!is(word, "volatile") && !is(word, "elementwise")) break;
        }
    }
    return OPCODE;
}

static Token word_token(TSLexer *lexer, const bool *valid, bool may_be_label) {
    Word word;
    if (!read_word(lexer, word) && !pass_string(lexer)) return NONE;
    if (is(word, "$")) pass_string(lexer);
    bool has_colon = take(lexer, ':');
    lexer->mark_end(lexer);
    if (has_colon) return may_be_label ? LABEL : NONE;
    if (word[0] == '$') return is_assigned(lexer) ? DEFINED_COMDAT : NONE;
    if (word[0] < 'a' || is_digit(word[1]) || is(word, "ptr")) return NONE;
    if (valid[OPCODE] && IS_IN(word, OPCODES)) return opcode(lexer, word);
    if (valid[OPCODE] && IS_IN(word, EXPRESSION_OPCODES)) return is_constant_expression(lexer) ? NONE : OPCODE;
    if (is(word, "define")) return DEFINE;
    if (is(word, "declare")) return DECLARE;
    if (is(word, "attributes")) return ATTRIBUTES;
    if (is(word, "target")) return read_next_word(lexer, word) ? DIRECTIVE : NONE;
    return IS_IN(word, DIRECTIVES) ? DIRECTIVE : NONE;
}

static Token debug_record(TSLexer *lexer) {
    Word word;
    advance(lexer);
    read_word(lexer, word);
    lexer->mark_end(lexer);
    return strncmp(word, "dbg_", 4) == 0 ? OPCODE : NONE;
}

static Token single(TSLexer *lexer, Token token) {
    advance(lexer);
    return token;
}

// Text at the left margin is trusted over a bracket that was left open.
static Token next_token(TSLexer *lexer, const bool *valid, bool at_margin) {
    bool is_outermost = at_margin || !valid[IN_BRACKETS];
    switch (lexer->lookahead) {
        case '\0': return lexer->eof(lexer) ? NONE : single(lexer, NULL_CHARACTER);
        case '%': return local_definition(lexer);
        case '@': return definition(lexer, DEFINED_GLOBAL);
        case '!': return metadata_definition(lexer);
        case '^': return definition(lexer, DEFINED_SUMMARY);
        case '#': return debug_record(lexer);
        case '{': return valid[BODY_OPEN] ? opening_brace(lexer, valid[IN_BRACKETS]) : NONE;
        case '}': return is_outermost ? single(lexer, BODY_CLOSE) : NONE;
        default: return word_token(lexer, valid, is_outermost);
    }
}

bool tree_sitter_llvm_external_scanner_scan(void *payload, TSLexer *lexer, const bool *valid) {
    bool at_margin = false;
    for (; is_space(lexer->lookahead); lexer->advance(lexer, true)) at_margin = is_line_end(lexer->lookahead);
    Token token = next_token(lexer, valid, at_margin);
    if (token == NONE || !valid[token]) return false;
    // An indented line that looks like a top-level entity is a slip within the body, and does not end it.
    if (token > DEFINE && token <= DEFINED_SUMMARY && valid[BODY_CLOSE] && !at_margin) return false;
    lexer->result_symbol = token;
    return true;
}

void *tree_sitter_llvm_external_scanner_create(void) { return NULL; }
void tree_sitter_llvm_external_scanner_destroy(void *payload) {}
unsigned tree_sitter_llvm_external_scanner_serialize(void *payload, char *buffer) { return 0; }
void tree_sitter_llvm_external_scanner_deserialize(void *payload, const char *buffer, unsigned length) {}
