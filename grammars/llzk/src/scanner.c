// Finds where statements start and end, and what a brace opens. It keeps no state.
#include <string.h>

#include "tree_sitter/parser.h"

enum Token {
    END,
    FIRST_RESULT,
    OP_NAME,
    NAMELESS,
    ALIAS_NAME,
    LABEL_NAME,
    REGION_OPEN,
    GROUP_OPEN,
    STRAY,
    MISSING_BRACE,
    CHUNK_SEPARATOR,
    COMMENT,
    METADATA,
    BATCH_END,
};

// These bound the look-ahead, which would otherwise make some texts take quadratic time.
enum { DEEPEST_BRACKET = 64, MOST_RESULTS_IN_MID_LINE = 16, MOST_LINES_OF_RESULTS = 64 };

// One name in so many starts a batch of statements.
enum { BATCH_SIZE = 61 };

typedef struct {
    char text[48];
    bool is_dotted;
} Word;

static void advance(TSLexer *lexer) { lexer->advance(lexer, false); }

static bool take(TSLexer *lexer, int32_t c) {
    if (lexer->lookahead != c) return false;
    advance(lexer);
    return true;
}

static bool emit(TSLexer *lexer, enum Token token) {
    lexer->result_symbol = token;
    return true;
}

static bool is_digit(int32_t c) { return c >= '0' && c <= '9'; }
static bool starts_word(int32_t c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
static bool is_in_word(int32_t c) { return starts_word(c) || is_digit(c) || c == '$' || c == '.'; }
static bool is_newline(int32_t c) { return c == '\n' || c == '\r'; }
static bool is_blank(int32_t c) { return c == ' ' || c == '\t'; }
static bool at_line_end(TSLexer *lexer) { return is_newline(lexer->lookahead) || lexer->eof(lexer); }

static void skip_blanks(TSLexer *lexer) {
    while (is_blank(lexer->lookahead)) advance(lexer);
}

// Whether a line ended. With `is_padding`, the next token starts behind the space.
static bool skip_space(TSLexer *lexer, bool is_padding) {
    bool new_line = false;
    while (is_blank(lexer->lookahead) || is_newline(lexer->lookahead)) {
        new_line |= is_newline(lexer->lookahead);
        lexer->advance(lexer, is_padding);
    }
    return new_line;
}

// After `//`: takes the rest of the line, and tells whether that makes it `// -----`.
static bool finish_comment(TSLexer *lexer) {
    const char *rest = " -----";
    while (*rest && take(lexer, *rest)) rest++;
    skip_blanks(lexer);
    bool separates = !*rest && at_line_end(lexer);
    while (!at_line_end(lexer)) advance(lexer);
    return separates;
}

static Word read_word(TSLexer *lexer) {
    Word word = {{0}, false};
    for (size_t length = 0; is_in_word(lexer->lookahead); advance(lexer)) {
        word.is_dotted |= lexer->lookahead == '.';
        if (length + 1 < sizeof word.text) word.text[length++] = (char)lexer->lookahead;
    }
    return word;
}

static bool is_among(const Word *word, const char *const *list) {
    for (; *list; list++)
        if (strcmp(word->text, *list) == 0) return true;
    return false;
}

static bool starts_with(const Word *word, const char *prefix) { return strncmp(word->text, prefix, strlen(prefix)) == 0; }

// LLZK's own attributes are told apart, so that a dictionary that lacks a brace stays in its op.
static bool names_op(const Word *word) {
    static const char *const attributes[] = {
        "function.arg_name", "function.res_name", "llzk.derived", "llzk.fields", "llzk.lang", "llzk.loopbounds",
        "llzk.main", "llzk.pub", NULL,
    };
    if (is_among(word, attributes) || starts_with(word, "function.allow_")) return false;
    return word->is_dotted || strcmp(word->text, "module") == 0;
}

static bool is_of_known_dialect(const Word *word) {
    static const char *const prefixes[] = {
        "arith.", "array.", "bool.", "cast.", "cf.", "constrain.", "felt.", "function.", "global.", "include.",
        "pod.", "poly.", "ram.", "scf.", "string.", "struct.", "verif.", NULL,
    };
    for (const char *const *prefix = prefixes; *prefix; prefix++)
        if (starts_with(word, *prefix)) return true;
    return false;
}

static bool names_terminator(const Word *word) {
    static const char *const endings[] = {".return", ".yield", ".contract_end", NULL};
    const char *ending = strrchr(word->text, '.');
    for (const char *const *known = endings; ending && *known; known++)
        if (strcmp(ending, *known) == 0) return true;
    return false;
}

// The words that can stand before a value, a symbol or a brace in the middle of an op.
static bool continues_op(const Word *word) {
    static const char *const words[] = {
        "as", "assert", "attributes", "const", "default", "do", "else", "for", "in", "index", "nested", "no_inline",
        "none", "private", "public", "sat", "step", "to", "trunc", "unknown", "unsat", "unsigned", "wrap", NULL,
    };
    return is_among(word, words) || (word->text[0] && is_digit(word->text[1]));
}

// At the opening quote. Tells whether the string is closed.
static bool skip_string(TSLexer *lexer) {
    advance(lexer);
    while (!take(lexer, '"')) {
        take(lexer, '\\');
        if (at_line_end(lexer) || !lexer->lookahead) return false;
        advance(lexer);
    }
    return true;
}

// At a sigil: takes it and the name behind it. Gives a hash of the name, which is 0 only if there is none.
static uint32_t skip_sigil_name(TSLexer *lexer) {
    advance(lexer);
    bool is_number = is_digit(lexer->lookahead);
    uint32_t hash = 0;
    for (int32_t c; c = lexer->lookahead, is_number ? is_digit(c) : is_in_word(c) || c == '-'; advance(lexer))
        hash = (hash * 10 + (uint32_t)c) % 1000003 + 1;
    return hash;
}

// After a value's name: takes `:2, %b =`. Behind another op on its line, the list is short and ends there.
static bool finish_results(TSLexer *lexer, bool starts_line) {
    unsigned lines = 0;
    for (unsigned count = 0; lines < MOST_LINES_OF_RESULTS; count++) {
        if (!starts_line && (lines || count == MOST_RESULTS_IN_MID_LINE)) break;
        skip_space(lexer, false);
        if (take(lexer, ':')) {
            skip_blanks(lexer);
            if (!is_digit(lexer->lookahead)) return false;
            while (is_digit(lexer->lookahead)) advance(lexer);
            skip_blanks(lexer);
        }
        if (!take(lexer, ',')) return take(lexer, '=');
        lines += skip_space(lexer, false);
        if (lexer->lookahead != '%' || !skip_sigil_name(lexer)) return false;
    }
    return false;
}

// After a string: whether operands follow it.
static bool finish_generic_name(TSLexer *lexer) {
    if (!take(lexer, '(')) return false;
    skip_space(lexer, false);
    return lexer->lookahead == '%' || lexer->lookahead == ')';
}

static bool starts_generic_op(TSLexer *lexer) { return skip_string(lexer) && finish_generic_name(lexer); }

static bool starts_op_with_results(TSLexer *lexer, bool new_line) {
    if (!skip_sigil_name(lexer) || !finish_results(lexer, new_line)) return false;
    skip_blanks(lexer);
    if (new_line) return lexer->lookahead != '%';  // `%carried = %initial` is part of a loop's header.
    if (lexer->lookahead == '"') return starts_generic_op(lexer);
    return read_word(lexer).is_dotted;
}

static bool starts_op_without_results(TSLexer *lexer, bool new_line) {
    Word word = read_word(lexer);
    // In the middle of a line it may be a type that has lost its `!`.
    if (names_op(&word)) return new_line || !strstr(word.text, ".type");
    if (!new_line || !is_blank(lexer->lookahead) || continues_op(&word)) return false;
    skip_blanks(lexer);
    return lexer->lookahead == '%' || lexer->lookahead == '@' || lexer->lookahead == '{';
}

static bool starts_label(TSLexer *lexer) {
    if (!skip_sigil_name(lexer)) return false;
    skip_blanks(lexer);
    for (unsigned depth = take(lexer, '('); depth > 0;) {
        int32_t c = lexer->lookahead;
        if (lexer->eof(lexer) || c == '{' || c == '}' || c == '^') return false;
        depth += (c == '(') - (c == ')');
        c == '"' ? (void)skip_string(lexer) : advance(lexer);
    }
    skip_blanks(lexer);
    return lexer->lookahead == ':';
}

static bool finish_alias_name(TSLexer *lexer) {
    skip_space(lexer, false);
    return lexer->lookahead == '=';
}

static bool starts_statement(TSLexer *lexer, bool new_line) {
    switch (lexer->lookahead) {
        case '}': return true;
        case '{': return take(lexer, '{') && lexer->lookahead == '-';
        case '%': return starts_op_with_results(lexer, new_line);
        case '"': return starts_generic_op(lexer);
        case '^': return starts_label(lexer);
        case '!':
        case '#': return new_line && skip_sigil_name(lexer) && finish_alias_name(lexer);
        default: return starts_word(lexer->lookahead) ? starts_op_without_results(lexer, new_line) : lexer->eof(lexer);
    }
}

// Like `starts_statement`, where the same word could be an attribute's key. Takes no brace and no comment.
static bool starts_op_in_braces(TSLexer *lexer, bool new_line) {
    if (lexer->lookahead == '%') return skip_sigil_name(lexer) && finish_results(lexer, true);
    Word word = read_word(lexer);
    skip_space(lexer, false);
    int32_t next = lexer->lookahead;
    if (!names_op(&word) || next == '=' || next == ',') return false;
    return (next != '}' && next != '/') || (new_line && is_of_known_dialect(&word)) || names_terminator(&word);
}

// After `{`. A group is one only if it closes before any op starts, so that its closing brace is certain.
static enum Token classify_brace(TSLexer *lexer) {
    bool ends_line = false, is_first = true, new_line = false;
    for (unsigned depth = 1; depth > 0;) {
        new_line |= skip_space(lexer, false);
        ends_line |= is_first && new_line;
        int32_t c = lexer->lookahead;
        if (take(lexer, '/')) {
            if (take(lexer, '/') && finish_comment(lexer)) return ends_line ? REGION_OPEN : STRAY;
            continue;
        }
        if (is_first && (c == '}' || c == '%' || c == '^' || lexer->eof(lexer))) return REGION_OPEN;
        if (c == 0 || depth > DEEPEST_BRACKET) return ends_line ? REGION_OPEN : STRAY;
        bool may_start_op = is_first || new_line;
        if (c == '"') {
            if (!skip_string(lexer)) return ends_line ? REGION_OPEN : STRAY;
            if (may_start_op && finish_generic_name(lexer)) return is_first || ends_line ? REGION_OPEN : STRAY;
        } else if (may_start_op && (c == '%' || starts_word(c))) {
            if (starts_op_in_braces(lexer, new_line)) return is_first || ends_line ? REGION_OPEN : STRAY;
        } else {
            depth += (c == '{') - (c == '}');
            advance(lexer);
        }
        is_first = new_line = false;
    }
    return GROUP_OPEN;
}

static bool scan_brace_or_nul(TSLexer *lexer, const bool *valid) {
    bool is_brace = lexer->lookahead == '{';
    advance(lexer);
    if (is_brace && valid[END] && lexer->lookahead == '-') return emit(lexer, END);  // Metadata follows the op.
    lexer->mark_end(lexer);
    if (!is_brace) return emit(lexer, STRAY);
    return emit(lexer, valid[REGION_OPEN] ? classify_brace(lexer) : GROUP_OPEN);
}

static bool scan_op_name(TSLexer *lexer, const bool *valid) {
    if (lexer->lookahead != '"') {
        read_word(lexer);
    } else {
        lexer->mark_end(lexer);
        if (!skip_string(lexer)) return valid[NAMELESS] && emit(lexer, NAMELESS);
    }
    lexer->mark_end(lexer);
    return emit(lexer, OP_NAME);
}

// Inside a statement. The token's end is marked at the end of the last one.
static bool scan_end(TSLexer *lexer, const bool *valid, bool new_line) {
    while (take(lexer, '/')) {
        if (!take(lexer, '/')) return false;
        if (finish_comment(lexer)) return emit(lexer, END);
        new_line |= skip_space(lexer, false);
    }
    bool could_be_name = valid[OP_NAME] && (starts_word(lexer->lookahead) || lexer->lookahead == '"');
    return !could_be_name && starts_statement(lexer, new_line) && emit(lexer, END);
}

// Between statements, after `//`. Lines of comment are one token, so that a reparse steps over them at once.
static bool scan_comments(TSLexer *lexer, const bool *valid) {
    if (finish_comment(lexer)) {
        if (valid[BATCH_END]) return emit(lexer, BATCH_END);
        if (valid[MISSING_BRACE]) return emit(lexer, MISSING_BRACE);
        lexer->mark_end(lexer);
        return emit(lexer, CHUNK_SEPARATOR);
    }
    do {
        lexer->mark_end(lexer);
        skip_space(lexer, false);
    } while (take(lexer, '/') && take(lexer, '/') && !finish_comment(lexer));
    return emit(lexer, COMMENT);
}

// After `{-#`: takes the file's resources up to `#-}`, unless the chunk ends or another block starts first.
static bool finish_metadata(TSLexer *lexer) {
    while (!lexer->eof(lexer)) {
        if (lexer->lookahead == '"') {
            skip_string(lexer);
        } else if (take(lexer, '/')) {
            if (take(lexer, '/') && finish_comment(lexer)) return false;
        } else if (take(lexer, '#')) {
            return take(lexer, '-') && take(lexer, '}');
        } else {
            advance(lexer);
        }
    }
    return false;
}

static bool scan_statement_start(TSLexer *lexer, const bool *valid) {
    int32_t c = lexer->lookahead;
    if (valid[BATCH_END] && (lexer->eof(lexer) || c == '}' || c == '{')) return emit(lexer, BATCH_END);
    if (lexer->eof(lexer)) return valid[MISSING_BRACE] && emit(lexer, MISSING_BRACE);
    if (c == '}') return false;
    // Among aliases no op is valid, and their batch ends first.
    enum Token nameless = valid[NAMELESS] ? NAMELESS : BATCH_END;
    if (starts_word(c) || c == '"') return valid[NAMELESS] ? scan_op_name(lexer, valid) : emit(lexer, BATCH_END);
    if (take(lexer, '/')) return take(lexer, '/') ? scan_comments(lexer, valid) : emit(lexer, nameless);
    lexer->mark_end(lexer);
    if (valid[METADATA] && take(lexer, '{') && take(lexer, '-') && take(lexer, '#') && finish_metadata(lexer)) {
        lexer->mark_end(lexer);
        return emit(lexer, METADATA);
    }
    uint32_t hash = c == '%' || c == '^' || c == '!' || c == '#' ? skip_sigil_name(lexer) : 0;
    if (!hash) return emit(lexer, nameless);
    bool is_alias = c == '!' || c == '#';
    // The text decides where batches end, so that an edit moves no end but its own.
    if (valid[BATCH_END] && (hash % BATCH_SIZE == 0 || is_alias != valid[ALIAS_NAME])) return emit(lexer, BATCH_END);
    lexer->mark_end(lexer);
    if (c == '^') return emit(lexer, LABEL_NAME);
    if (is_alias) return emit(lexer, ALIAS_NAME);
    return emit(lexer, finish_results(lexer, true) ? FIRST_RESULT : OP_NAME);
}

bool tree_sitter_llzk_external_scanner_scan(void *state, TSLexer *lexer, const bool *valid) {
    lexer->mark_end(lexer);
    bool new_line = skip_space(lexer, true);
    int32_t c = lexer->lookahead;
    if (valid[NAMELESS] || valid[BATCH_END]) return scan_statement_start(lexer, valid);
    if (valid[STRAY] && (c == '{' || (c == 0 && !lexer->eof(lexer)))) return scan_brace_or_nul(lexer, valid);
    if (valid[OP_NAME] && (starts_word(c) || c == '"')) return scan_op_name(lexer, valid);
    return valid[END] && scan_end(lexer, valid, new_line);
}

void *tree_sitter_llzk_external_scanner_create(void) { return NULL; }
void tree_sitter_llzk_external_scanner_destroy(void *state) {}
unsigned tree_sitter_llzk_external_scanner_serialize(void *state, char *buffer) { return 0; }
void tree_sitter_llzk_external_scanner_deserialize(void *state, const char *buffer, unsigned length) {}
