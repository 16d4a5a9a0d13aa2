/* Each function named `t_*` is compiled twice: with one mistake if FAULTY is defined, and else correct.
   The comment at the end of its first line gives a name that the finding must mention. */
#include <alloca.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef FAULTY
#define PICK(faulty, correct) faulty
#else
#define PICK(faulty, correct) correct
#endif
#define ONLY_IF_CORRECT(...) PICK(, (void)(__VA_ARGS__))

int input(void);
void sink(int);
void fill(int *);
extern int data[];
struct point { int x, y; };
struct span { long from, to; };
struct shape { struct point at[2]; long area, a, b; };
struct list { struct list *next; int item; };
struct buffer { int *items; int length; };
union word { int whole; char bytes[4]; };
enum colour { RED, GREEN, BLUE };

/* Paths */
int t_remainder(int k) { /* v */ int v; if (k % 3 == 0) v = 1; else if (k % 3 PICK(== 1, != 0)) v = 2; return v; }
int t_shift(int k) { /* v */ int v; if (k >> 2 == 1) v = 1; if (k >= 4 && k <= PICK(8, 7)) return v; return 0; }
int t_product(int k) { /* v */ int v; if (k < 0 || k > 99) return 0; if (k * 2 > 40) v = 1; return k > PICK(19, 20) ? v : 0; }
int t_two_arguments(int a, int b) { /* v */ int v; if (a + b > 3) v = 1; if (a > 1 && b > PICK(0, 1)) return v; return 0; }
int t_goto(int k) { /* status */ int status PICK(, = -1); if (k < 0) goto out; status = input(); out: return status; }
int t_continue(int k) { /* last */ int last PICK(, = 0); for (int i = 0; i < 4; i++) { if (i == k) continue; if (i == 0) last = i; } return last; }
int t_while(int k) { /* digit */ int digit; PICK(while (k > 0), do) { digit = k % 10; k /= 10; } PICK(, while (k > 0)); return digit; }
int t_forever(int k) { /* hit */ int hit, i = 0; for (;;) { if (i >= k) { ONLY_IF_CORRECT(hit = 0); break; } if (data[i++]) { hit = i; break; } } return hit; }
int t_short_circuit(int k) { /* v */ int v; if (k > 0 PICK(||, &&) (v = input()) > 0) return v; return 0; }
int t_accumulator(int k) { /* sum */ int sum PICK(, = 0); for (int i = 0; i < k; i++) sum += data[i]; return k > 0; }
int t_maximum(int k) { /* best */ int best; if (k < 1) return 0; for (int i = 0; i < k; i++) if (PICK(, !i ||) data[i] > best) best = data[i]; return 1; }
int t_previous(int k) { /* before */ int before, n = 0; for (int i = 0; i < k; i++) { if (i >= PICK(0, 1)) n += before; before = data[i]; } return n; }
int t_fall_through(int k) { /* v */ int v; switch (k) { case 1: sink(1); PICK(break, ); case 2: v = 2; break; default: v = 0; } return v; }
int t_written_by_a_call(void) { /* v */ int mode, v; fill(&mode); switch (mode) { case 0: v = 1; break; PICK(case 1, default): v = 2; } return v; }
int t_flag_word(int k) { /* v */ int v, set = 0; if (k > 1) { v = 1; set |= 2; } if (k > 5 || k < 0) set |= 4; return set & PICK(4, 2) ? v : 0; }
int t_flag_field(int k) { /* o */ struct { int has, value; } o; o.has = 0; if (k > 2) { o.has = 1; o.value = k; } return PICK(!, ) o.has ? o.value : 0; }
int t_two_inputs(void) { /* v */ int v, got = input(); if (got > 3) v = 1; sink(0); if (got > PICK(2, 3)) return v; return 0; }
int t_search_not_empty(int k) { /* at */ int at PICK(, = -1); if (k < 1) return 0; for (int i = 0; i < k; i++) if (data[i] == 7) at = i; return at; }
int t_search_constant(int k) { /* at */ int at PICK(, = -1); for (int i = 0; i < 8; i++) if (data[i] == k) { at = i; break; } return at; }
int t_input_loop(void) { /* last */ int last PICK(, = 0), c; while ((c = input()) != -1) last = c; return last; }
int t_used_twice(int k) { /* v */ int v PICK(, = 0); if (k) v = 1; sink(v); sink(v + 1); return v; }
int t_retry(int k) { /* v */ int v, tries = 0; again: if (input()) v = k; else if (++tries < 3) goto again; else PICK(sink(0), return 0); return v; }
double t_double(int k) { /* d */ double d; if (k > 0) d = 1.5; PICK(, else d = 0;) return d * 2; }
int t_pointer_itself(int k) { /* p */ int *p PICK(, = data); if (k) p = &data[1]; return *p; }
static int global_flag;
int t_global_flag(void) { /* v */ int v; global_flag = 1; if (global_flag) PICK(sink(0), v = 1); return v; }
static int is_ready, enabled = 1;
static void get_ready(void) { is_ready = 1; }
int t_flag_set_by_callee(void) { /* v */ int v; get_ready(); if (is_ready) PICK(sink(0), v = 1); return v; }
int t_flag_never_changed(void) { /* v */ int v; if (enabled) PICK(sink(0), v = 1); return v; }
int t_random_choice(void) { /* v */ int v; switch (rand() % PICK(3, 2)) { case 0: v = 1; break; case 1: v = 2; } return v; }
int t_inner_else(int k) { /* v */ int v; if (k > 0) { if (data[1]) v = 1; PICK(, else v = 2;) } else v = 3; return v; }
int t_both_inputs(void) { /* v */ int v, a = input(), b = input(); if (a && b) v = 1; return a && PICK(1, b) ? v : 0; }

/* Objects */
int t_union(int k) { /* w */ union word w; PICK(w.bytes[0], w.whole) = k; return w.whole + 1; }
struct bits { unsigned low : 3, middle : 5; int high : 12; };
int t_bit_field(int k) { /* b */ struct bits b; b.low = k; if (k) b.middle = 1; PICK(, else b.middle = 2;) return b.low + b.middle; }
int t_signed_bit_field(int k) { /* b */ struct bits *b = malloc(sizeof *b); b->PICK(middle, high) = k; b->low = 0; return b->high; }
int t_one_field(void) { /* b */ struct { long n; } b; ONLY_IF_CORRECT(b.n = 1); long copy = b.n; return copy; }
int t_copied(int k) { /* b */ struct shape a, b; a.area = k; ONLY_IF_CORRECT(a.at[1].y = 0); b = a; return b.at[1].y; }
int t_chosen_pointer(int k) { /* a */ int a, b, *p = k ? &a : &b; *p = 1; return PICK(a, *p); }
int t_pointer_to_pointer(int k) { /* pp */ struct point s, *p = &s, **pp = &p; (*pp)->x = k; return (*pp)->PICK(y, x); }
int t_pointer_in_struct(int k) { /* b */ int items[3]; struct buffer b = {items, 3}; b.items[0] = b.items[1] = k; return b.items[PICK(2, 1)]; }
int t_pointer_array(int k) { /* b */ int a, b, *all[2] = {&a, &b}; for (int i = 0; i < PICK(1, 2); i++) *all[i] = k; return a + b; }
int t_matrix(int k) { /* m */ int m[3][3], s = 0; for (int i = 0; i < 3; i++) for (int j = 0; j PICK(<, <=) i; j++) m[i][j] = k; for (int i = 0; i < 3; i++) s += m[i][i]; return s; }
int t_calloc(int k) { /* p */ int *p = PICK(malloc(4 * sizeof *p), calloc(4, sizeof *p)); if (!p) return 0; p[1] += k; k = p[1]; free(p); return k; }
int t_aligned(int k) { /* p */ long *p = aligned_alloc(16, 32); p[0] = k; return p[PICK(1, 0)]; }
int t_alloca(int k) { /* p */ struct point *p = alloca(sizeof *p); p->x = k; return p->PICK(y, x); }
int t_heap_scalar(int k) { /* p */ int *p = malloc(sizeof *p); if (!p) abort(); ONLY_IF_CORRECT(*p = k); return *p; }
int t_realloc(int k) { /* p */ int *p = calloc(2, sizeof *p); if (!p) return 0; p = realloc(p, 4 * sizeof *p); if (!p) return 0; p[2] = k; return p[1] + p[PICK(3, 2)]; }
int t_list(int k) { /* next */ struct list *a = malloc(sizeof *a), *b = malloc(sizeof *b); int n = 0; a->next = b; ONLY_IF_CORRECT(b->next = 0); for (struct list *at = a; at; at = at->next) n++; return n; }
int t_cleanup(int k) { /* second */ char *first, *second PICK(, = 0); if (!(first = malloc(k))) goto done; second = malloc(k); done: free(first); free(second); return 0; }
int t_wrong_sizeof(int k) { /* s */ struct shape *s = malloc(sizeof PICK(s, *s)); if (!s) return 0; s->area = k; free(s); return 0; }
int t_cleared_short(int k) { /* p */ struct shape s, *p = &s; memset(p, 0, sizeof PICK(p, *p)); return p->area; }

/* Calls */
static struct point small(int k) { struct point p; p.x = k; ONLY_IF_CORRECT(p.y = 0); return p; }
int t_returned_small(int k) { /* p */ struct point p = small(k); return p.x + p.y; }
static struct span medium(int k) { struct span s; s.from = k; ONLY_IF_CORRECT(s.to = 0); return s; }
int t_returned_medium(int k) { /* s */ struct span s = medium(k); return s.to - s.from; }
static struct shape large(int k) { struct shape s; s.a = k; ONLY_IF_CORRECT(s.area = 0); return s; }
int t_returned_large(int k) { /* s */ struct shape s = large(k); return s.area; }
static int height(struct point q) { return q.y; }
int t_passed_small(int k) { /* p */ struct point p; p.PICK(x, y) = k; return height(p); }
static long area(struct shape t) { t.a = 0; return t.area; }
int t_passed_large(int k) { /* s */ struct shape s; s.PICK(b, area) = k; return area(s); }
static void start(struct point *p) { p->x = 0; ONLY_IF_CORRECT(p->y = 0); }
static int norm(const struct point *p) { return p->x * p->x + p->y * p->y; }
int t_two_helpers(void) { /* p */ struct point p; start(&p); return norm(&p); }
static int create(struct point **out) { *out = malloc(sizeof **out); if (!*out) return -1; (*out)->x = 0; return 0; }
int t_made_through_parameter(void) { /* p */ struct point *p; if (create(&p)) return 0; return p->PICK(y, x); }
static void *checked(size_t n) { void *p = malloc(n); if (!p) exit(1); return p; }
int t_allocator_wrapper(int k) { /* v */ if (k < 2) return 0; int *v = checked(k * sizeof *v); for (int i = PICK(1, 0); i < k; i++) v[i] = i; return v[0]; }
static int *field_of(struct point *p) { return &p->y; }
int t_returned_pointer(int k) { /* p */ struct point p; *field_of(&p) = k; return p.PICK(x, y); }
static void set_if(int wanted, int *out) { if (wanted) *out = 1; }
int t_constant_argument(void) { /* v */ int v; set_if(PICK(0, 1), &v); return v; }
static void both(int k, int *ok, int *out) { *ok = k > 4; if (*ok) *out = k; }
int t_status_parameter(int k) { /* v */ int ok, v; both(k, &ok, &v); return PICK(k > 3, ok) ? v : 0; }
static int is_even(int k) { return k % 2 == 0; }
int t_predicate(int k) { /* v */ int v; if (is_even(k)) v = 1; return PICK(k > 0, is_even(k)) ? v : 0; }
static void require(int holds) { if (!holds) PICK(sink(0), exit(1)); }
int t_exits_sometimes(int k) { /* v */ int v; if (k > 0) v = 1; require(k > 0); return v; }
static void die(const char *format, ...) { puts(format); exit(2); }
static void fail(void) { PICK(puts, die)("no"); }
int t_exits_indirectly(int k) { /* v */ int v; if (k) v = 1; else fail(); return v; }
static void count_down(int n, int *out) { if (n > 0) count_down(n - 1, out); else if (PICK(n < 0, 1)) *out = 1; }
int t_recursion(int k) { /* v */ int v; count_down(k, &v); return v; }
static void fill_from(int *a, int n) { if (n PICK(>, >=) 0) { a[n] = n; fill_from(a, n - 1); } }
int t_recursive_fill(void) { /* a */ int a[8]; fill_from(a, 7); return a[0]; }
static int total(const int *a, int n) { return n ? a[n - 1] + total(a, n - 1) : 0; }
int t_recursive_read(int k) { /* a */ int a[3]; a[1] = a[2] = k; ONLY_IF_CORRECT(a[0] = k); return total(a, 3); }
static void level3(int *p, int k) { if (k != 5) *p = k; ONLY_IF_CORRECT(*p = 0); }
static void level2(int *p, int k) { level3(p, k + 1); }
static void level1(int *p, int k) { level2(p, k); }
int t_deep(int k) { /* v */ int v; level1(&v, k); return v; }
static void swap(int *a, int *b) { int t = *a; *a = *b; *b = t; }
int t_swap(int k) { /* b */ int a = k, b PICK(, = 0); swap(&a, &b); return a; }
static const char *lookup(int k, int *length) { if (k < 0) return 0; *length = 2; return "ab"; }
int t_null_means_unset(int k) { /* n */ int n; const char *s = lookup(k, &n); return PICK(k, s) ? n : 0; }
static int open_buffer(struct buffer *b, int n) { b->length = n; return !(b->items = PICK(malloc(n * 4), calloc(n, 4))); }
int t_buffer_in_struct(int k) { /* b */ struct buffer b; if (k < 1 || open_buffer(&b, k)) return 0; return b.items[0]; }
static void set_one(int *p) { *p = 1; }
static void set_none(int *p) { sink(0); }
int t_function_pointer(void) { /* v */ int v; void (*set)(int *) = PICK(set_none, set_one); set(&v); return v; }
static void apply(void (*action)(int *), int *p) { action(p); }
int t_callback(void) { /* v */ int v; apply(PICK(set_none, set_one), &v); return v; }
static int t_internal(int kind) { /* v */ int v; switch (kind) { case 0: v = 3; break; case 1: v = 4; } return v; }
int calls_internal(int k) { return t_internal(0) + (k >= 0 && k < PICK(3, 2) ? t_internal(k) : 0); }

/* Arrays */
#define SUM(a, n) int s = 0; for (int i = 0; i < (n); i++) s += (a)[i]; return s
int t_every_other(int k) { /* a */ if (k < 2) return 0; int a[k]; for (int i = 0; i < k; i += PICK(2, 1)) a[i] = i; SUM(a, k); }
int t_backwards(int k) { /* a */ if (k < 1 || k > 32) return 0; int a[32]; for (int i = k - 1; i PICK(>, >=) 0; i--) a[i] = i; SUM(a, k); }
int t_halves(int k) { /* a */ if (k < 2) return 0; int a[k]; for (int i = 0; i < (k + PICK(0, 1)) / 2; i++) a[i] = a[k - 1 - i] = i; SUM(a, k); }
int t_walk(int k) { /* a */ if (k < 2) return 0; int a[k]; for (int *p = a; p < a + k - PICK(1, 0); p++) *p = 0; SUM(a, k); }
int t_walk_reads(int k) { /* p */ int a[4], s = 0; a[0] = a[1] = a[2] = k; for (int *p = a; p != a + PICK(4, 3); p++) s += *p; return s; }
int t_filtered(int k) { /* a */ if (k < 1 || k > 8) return 0; int a[8], n = 0; for (int i = 0; i < k; i++) if (data[i]) a[n++] = i; SUM(a, PICK(k, n)); }
int t_skipped(int k) { /* a */ int a[6]; for (int i = 0; i < 6; i++) if (data[i] > 0) a[i] = 1; PICK(, else a[i] = 0;) SUM(a, 6); }
int t_prefix_sums(int k) { /* a */ if (k < 2) return 0; int *a = malloc(k * sizeof *a); ONLY_IF_CORRECT(a[0] = 0); for (int i = 1; i < k; i++) a[i] = a[i - 1] + i; return a[k - 1]; }
int t_histogram(int k) { /* bins */ int bins[8] PICK(, = {0}); for (int i = 0; i < k; i++) bins[data[i] & 7]++; return 0; }
int t_copied_short(int k) { /* a */ if (k < 1) return 0; int a[k]; memcpy(a, data, k * PICK(1, sizeof *a)); SUM(a, k); }
int t_grown(int k) { /* a */ if (k < 1) return 0; int *a = calloc(k, 4); a = realloc(a, 8 * k); ONLY_IF_CORRECT(memset(a + k, 0, 4 * k)); SUM(a, 2 * k); }
int t_count_from_input(void) { /* a */ int n = input(); if (n < 2) return 0; int *a = malloc(n * sizeof *a); for (int i = 0; i < n - PICK(1, 0); i++) a[i] = i; SUM(a, n); }
int t_rows(int n, int m) { /* a */ if (n < 1 || m < 1) return 0; int a[n * m]; for (int i = 0; i < n; i++) for (int j = PICK(1, 0); j < m; j++) a[i * m + j] = 0; SUM(a, n * m); }
int t_rows_on_heap(int k) { /* rows */ int *rows[2]; for (int i = 0; i < 2; i++) { rows[i] = malloc(8); rows[i][0] = k; } return rows[1][PICK(1, 0)]; }
int t_points(int k) { /* p */ if (k < 1) return 0; struct point *p = malloc(k * sizeof *p); for (int i = 0; i < k; i++) p[i].x = i; return p[k - 1].PICK(y, x); }
int t_large(int k) { /* a */ int a[500]; for (int i = 0; i < PICK(499, 500); i++) a[i] = k; SUM(a, 500); }
int t_large_least(int k) { /* a */ if (k < 50) return 0; int a[k]; for (int i = PICK(1, 0); i < k; i++) a[i] = k; SUM(a, k); }
static int sum_of(const int *a, int n) { SUM(a, n); }
int t_callee_reads_on(int k) { /* a */ if (k < 1 || k > 9) return 0; int a[10]; for (int i = 0; i < k; i++) a[i] = i; return sum_of(a, k + PICK(1, 0)); }

/* Bounds */
int t_last(int k) { /* a */ if (k < 1) return 0; int *a = calloc(k, sizeof *a); return a[k - PICK(0, 1)]; }
int t_bytes_for_ints(int k) { /* a */ if (k < 1) return 0; int *a = malloc(k * PICK(1, 4)); for (int i = 0; i < k; i++) a[i] = 0; SUM(a, k); }
int t_inclusive(int k) { /* a */ int a[5] = {0}, b[5] = {0}; for (int i = 0; i PICK(<=, <) 5; i++) a[i] = b[i] + a[i]; return a[0]; }
int t_inclusive_long(int k) { /* a */ int a[4000] = {0}; for (int i = 0; i PICK(<=, <) 4000; i++) a[i] = k; return a[0]; }
static int table[12];
void t_inclusive_global(int k) { /* table */ for (int i = 0; i PICK(<=, <) 12; i++) table[i] = k; }
int t_lenient_test(int k) { /* a */ int a[10] = {0}; if (k < 0 || k PICK(>, >=) 10) return 0; return a[k]; }
int t_before_start(int k) { /* a */ if (k < 2) return 0; int *a = calloc(k, 4); for (int i = PICK(0, 1); i < k; i++) a[i] = a[i - 1] + 1; return a[0]; }
int t_neighbour(int k) { /* a */ if (k < 2) return 0; int *a = calloc(k, 4), s = 0; for (int i = 0; i < k - PICK(0, 1); i++) s += a[i + 1]; return s; }
static void clear(int *a, int n) { for (int i = 0; i < n; i++) a[i] = 0; }
int t_callee_overruns(void) { /* a */ int a[4]; clear(a, PICK(sizeof a, 4)); return a[0]; }
int t_memcpy_overruns(void) { /* a */ int a[4]; memcpy(a, data, PICK(20, 16)); return a[0]; }

/* The C library */
int t_scanned(const char *s) { /* b */ int a, b; if (sscanf(s, "%d %*s %d", &a, &b) < PICK(1, 2)) return 0; return a + b; }
int t_line(FILE *f) { /* line */ char line[32]; if (!fgets(line, sizeof line, f)) PICK(sink(0), return 0); return strlen(line); }
int t_appended(const char *s) { /* text */ char text[32]; ONLY_IF_CORRECT(text[0] = 0); strcat(text, s); return text[0]; }
int t_printed(int k) { /* text */ char text[8]; if (k) strcpy(text, "yes"); PICK(, else sprintf(text, "%d", k);) return printf("%d %s", k, text); }
int t_no_terminator(void) { /* text */ char text[8]; text[0] = 'h'; text[1] = 'i'; ONLY_IF_CORRECT(text[2] = 0); return puts(text); }
int t_copied_text(void) { /* text */ char text[8]; memcpy(text, "hi", PICK(2, 3)); return strlen(text); }
int t_literal_too_long(void) { /* text */ char text[PICK(5, 6)]; strcpy(text, "hello"); return text[0]; }
int t_compared(const char *s) { /* key */ char key[4]; ONLY_IF_CORRECT(memset(key, 1, 4)); return memcmp(key, s, 4); }
int t_other_field(const char *s) { /* user */ struct { char name[8]; int age; } user; strcpy(user.name, s); return PICK(user.age, user.name[0]); }
char *t_no_room_for_terminator(const char *s) { /* copy */ char *copy = malloc(strlen(s) + PICK(0, 1)); if (copy) strcpy(copy, s); return copy; }
int t_length_tested(const char *s) { /* text */ char text[8]; if (strlen(s) > PICK(8, 7)) return 0; strcpy(text, s); return puts(text); }
int t_format_too_long(int k) { /* text */ char text[PICK(7, 8)]; sprintf(text, "value %d", k & 1); return puts(text); }
char *shortened_after_measuring(char *s) { size_t n = strlen(s); char *copy = malloc(n); if (!n || !copy) return 0; s[n - 1] = 0; return strcpy(copy, s); }
char *advanced_after_measuring(const char *s) { char *copy = malloc(strlen(s)); if (!*s || !copy) return 0; s++; return strcpy(copy, s); }

/* Structs that travel through a temporary with the types of their registers */
struct triple { int a, b, c; };
static struct triple new_triple(void) { struct triple t; t.a = t.b = 1; ONLY_IF_CORRECT(t.c = 2); return t; }
int t_triple_returned(void) { /* c */ struct triple made = new_triple(); return made.c; }
static int last_of(struct triple given) { return given.c; }
int t_triple_passed(void) { /* c */ struct triple t; t.a = t.b = 1; ONLY_IF_CORRECT(t.c = 2); return last_of(t); }
int unset_field_passed(void) { struct triple t; t.c = 2; return last_of(t); }

/* No mistake either way */
void marked_as_unused(void) { int unused; struct point p; (void)unused; (void)p.x; }
int word_scanned(FILE *f) { char word[8]; if (fscanf(f, " %7s", word) == EOF) return 0; return puts(word); }
