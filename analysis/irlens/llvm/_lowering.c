// The inner loop of lowering: splits a printed body at its holes, as lexer.HOLES does, and makes an op of each line.
#include <Python.h>
#include <stdio.h>
#include <string.h>

#define ATTRIBUTES(X) \
    X(begin_unlabelled_block) X(blocks) X(define) X(names) X(next_name) X(next_number) X(open_block) X(ops) \
    X(recipe) X(unbound) X(values)
#define OP_SLOTS(X) X(form) X(operands) X(results) X(labels) X(regions) X(block) X(start) X(end)
#define VALUE_SLOTS(X) X(name) X(type) X(owner)
#define FIELD(name) PyObject *name;

static struct { ATTRIBUTES(FIELD) } interned;
// The descriptors of the slots. Setting them directly takes a third of the time that `__init__` does.
static struct { OP_SLOTS(FIELD) VALUE_SLOTS(FIELD) } slot;
static descrsetfunc set_slot;
static descrgetfunc get_slot;
static PyObject *op_class, *value_class, *empty_tuple, *empty_string;

// The fields of forms.Recipe.
enum { BLANK_OPERANDS, USES, RESULT_TYPE, HAS_RESULT_NAME, NEEDS_WHOLE_BODY, IS_TERMINATOR };

typedef struct {
    PyObject *self, *names, *values, *blocks, *unbound;
} Lowering;

static int is_digit(char c) { return c >= '0' && c <= '9'; }

static int is_in_name(char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '.' || c == '_' || c == '-' || c == '$';
}

// `at` itself if no hole starts there. The text ends in a NUL.
static const char *hole_end(const char *at) {
    const char *end = at + 1;
    if (*at == '!') {
        while (is_digit(*end)) end++;
    } else if (*end == '?') {
        end++;
    } else if (*end == '"') {
        end += 1 + strcspn(end + 1, "\"\r\n");
        return *end == '"' ? end + 1 : at;
    } else {
        while (is_in_name(*end)) end++;
    }
    return end > at + 1 ? end : at;
}

// As the printer breaks `invoke`, `landingpad` and `switch`.
static int continues(const char *line) {
    size_t margin = strspn(line, " ");
    const char *word = line + margin;
    return (margin == 10 && *word >= 'a' && *word <= 'z') || (margin == 4 && *word == 'i' && is_digit(word[1])) ||
           (margin == 2 && *word == ']');
}

// Writes the shape of the line at *cursor, and moves that to the line's end. Gives the shape's length, or -1.
static Py_ssize_t split_line(const char **cursor, char *shape, PyObject *type_names, PyObject *pieces, PyObject *nodes) {
    const char *at = *cursor, *end;
    char *out = shape;
    while (*at && (*at != '\n' || continues(at + 1))) {
        if ((*at != '%' && *at != '!') || (end = hole_end(at)) == at) {
            *out++ = *at++;
            continue;
        }
        PyObject *name = PyUnicode_FromStringAndSize(at, end - at);
        int is_type = !name ? -1 : *at == '!' ? PySet_Add(nodes, name) : PySet_Contains(type_names, name);
        int has_failed = is_type < 0 || PyList_Append(pieces, empty_string) < 0 || PyList_Append(pieces, name) < 0;
        Py_XDECREF(name);
        if (has_failed) return -1;
        size_t kept = is_type ? (size_t)(end - at) : 1;
        *out++ = '\0';
        memcpy(out, at, kept);
        out += kept;
        *out++ = '\0';
        at = end;
    }
    *cursor = at;
    return out - shape;
}

static int succeeded(PyObject *result) {
    Py_XDECREF(result);
    return result != NULL;
}

// Whether the name is new, and either a plain word or the next number, which is then taken. -1 on an error.
static int claim(Lowering *lowering, PyObject *name) {
    const char *text = PyUnicode_AsUTF8AndSize(name, NULL);
    if (!text) return -1;
    if (PyDict_GetItem(lowering->values, name) || PyDict_GetItem(lowering->blocks, name)) return 0;
    if (!is_digit(text[1])) return is_in_name(text[1]);
    long long number = 0;
    const char *end = text + 1;
    while (is_digit(*end) && end < text + 11) number = 10 * number + (*end++ - '0');
    if (*end || (text[1] == '0' && text[2])) return 0;
    PyObject *next = PyObject_GetAttr(lowering->names, interned.next_number);
    if (!next) return -1;
    int is_next = PyLong_AsLongLong(next) == number;
    Py_DECREF(next);
    if (!is_next) return 0;
    next = PyLong_FromLongLong(number + 1);
    int is_set = next && PyObject_SetAttr(lowering->names, interned.next_number, next) == 0;
    Py_XDECREF(next);
    return is_set ? 1 : -1;
}

static int add_result(Lowering *lowering, PyObject *op, PyObject *recipe, PyObject *pieces) {
    PyObject *name = PyTuple_GetItem(recipe, HAS_RESULT_NAME) == Py_True
                         ? Py_XNewRef(PyList_GetItem(pieces, 1))
                         : PyObject_GetAttr(lowering->names, interned.next_name);
    PyObject *value = name ? PyType_GenericAlloc((PyTypeObject *)value_class, 0) : NULL;
    PyObject *results = value ? PyTuple_Pack(1, value) : NULL;
    int is_claimed = results ? claim(lowering, name) : -1, is_done = 0;
    if (is_claimed >= 0) {
        set_slot(slot.name, value, name);
        set_slot(slot.type, value, PyTuple_GetItem(recipe, RESULT_TYPE));
        set_slot(slot.owner, value, op);
        set_slot(slot.results, op, results);
        is_done = is_claimed ? PyDict_SetItem(lowering->values, name, value) == 0
                             : succeeded(PyObject_CallMethodObjArgs(lowering->names, interned.define, value, NULL));
    }
    Py_XDECREF(results);
    Py_XDECREF(value);
    Py_XDECREF(name);
    return is_done;
}

// Whether each operand is a value that is already defined, of the very type. -1 on an error.
static int bind_operands(Lowering *lowering, PyObject *operands, PyObject *uses, PyObject *pieces) {
    for (Py_ssize_t at = 0, count = PyTuple_Size(uses); at < count; at++) {
        PyObject *use = PyTuple_GetItem(uses, at);
        PyObject *name = PyList_GetItem(pieces, PyLong_AsSsize_t(PyTuple_GetItem(use, 1)));
        if (!name) return -1;
        PyObject *value = PyDict_GetItem(lowering->values, name);
        if (!value) return 0;
        PyObject *type = get_slot(slot.type, value, NULL);
        if (!succeeded(type)) return -1;
        if (type != PyTuple_GetItem(use, 2)) return 0;
        if (PyList_SetItem(operands, PyLong_AsSsize_t(PyTuple_GetItem(use, 0)), Py_NewRef(value)) < 0) return -1;
    }
    return 1;
}

static int add(Lowering *lowering, PyObject *form, PyObject *pieces, PyObject *start, PyObject *end) {
    PyObject *block = PyObject_GetAttr(lowering->self, interned.open_block);
    if (block == Py_None) {
        Py_DECREF(block);
        block = PyObject_CallMethodObjArgs(lowering->self, interned.begin_unlabelled_block, form, NULL);
    }
    PyObject *ops = block ? PyObject_GetAttr(block, interned.ops) : NULL;
    PyObject *recipe = ops ? PyObject_GetAttr(form, interned.recipe) : NULL;
    PyObject *operands = recipe ? PyList_GetSlice(PyTuple_GetItem(recipe, BLANK_OPERANDS), 0, PY_SSIZE_T_MAX) : NULL;
    PyObject *op = operands ? PyType_GenericAlloc((PyTypeObject *)op_class, 0) : NULL;
    int is_bound = op ? bind_operands(lowering, operands, PyTuple_GetItem(recipe, USES), pieces) : -1;
    int is_done = is_bound >= 0 && PyList_Append(ops, op) == 0;
    if (is_done) {
        set_slot(slot.form, op, form);
        set_slot(slot.operands, op, operands);
        set_slot(slot.results, op, empty_tuple);
        set_slot(slot.labels, op, empty_tuple);
        set_slot(slot.regions, op, empty_tuple);
        set_slot(slot.block, op, block);
        set_slot(slot.start, op, start);
        set_slot(slot.end, op, end);
        if (!is_bound || PyTuple_GetItem(recipe, NEEDS_WHOLE_BODY) == Py_True) {
            is_done = PyDict_SetItem(lowering->unbound, op, pieces) == 0;
        }
    }
    if (is_done && PyTuple_GetItem(recipe, RESULT_TYPE) != Py_None) is_done = add_result(lowering, op, recipe, pieces);
    if (is_done && PyTuple_GetItem(recipe, IS_TERMINATOR) == Py_True) {
        is_done = PyObject_SetAttr(lowering->self, interned.open_block, Py_None) == 0;
    }
    Py_XDECREF(op);
    Py_XDECREF(operands);
    Py_XDECREF(recipe);
    Py_XDECREF(ops);
    Py_XDECREF(block);
    return is_done;
}

// The attributes are borrowed, since a lowering never replaces them.
static int borrow(PyObject *self, Lowering *lowering) {
    lowering->self = self;
    return succeeded(lowering->names = PyObject_GetAttr(self, interned.names)) &&
           succeeded(lowering->unbound = PyObject_GetAttr(self, interned.unbound)) &&
           succeeded(lowering->values = PyObject_GetAttr(lowering->names, interned.values)) &&
           succeeded(lowering->blocks = PyObject_GetAttr(lowering->names, interned.blocks));
}

static PyObject *add_op(PyObject *module, PyObject *arguments) {
    Lowering lowering;
    PyObject *form, *pieces, *start, *end;
    if (!PyArg_ParseTuple(arguments, "O&OOOO", borrow, &lowering, &form, &pieces, &start, &end)) return NULL;
    return add(&lowering, form, pieces, start, end) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *add_lines(PyObject *module, PyObject *arguments) {
    Lowering lowering;
    const char *text;
    Py_ssize_t offset;
    PyObject *type_names, *forms, *shapes, *nodes, *read_other;
    if (!PyArg_ParseTuple(arguments, "O&ynOOOOO", borrow, &lowering, &text, &offset, &type_names, &forms, &shapes,
                          &nodes, &read_other)) {
        return NULL;
    }
    char *buffer = PyMem_Malloc(2 * strlen(text) + 1);  // A hole has two characters or more, and gains two at most.
    if (!buffer) return PyErr_NoMemory();
    int is_done = 1;
    for (const char *at = text; is_done && *at; at += *at == '\n') {
        if (*at == '\n' && !continues(at + 1)) continue;
        PyObject *start = PyLong_FromSsize_t(offset + (at - text) + strspn(at, " \t"));
        PyObject *pieces = start ? PyList_New(0) : NULL;
        Py_ssize_t length = pieces ? split_line(&at, buffer, type_names, pieces, nodes) : -1;
        PyObject *shape = length >= 0 ? PyUnicode_FromStringAndSize(buffer, length) : NULL;
        PyObject *end = shape ? PyLong_FromSsize_t(offset + (at - text)) : NULL;
        PyObject *form = end ? PyDict_GetItem(forms, shape) : NULL;
        is_done = form ? PyDict_SetItem(shapes, shape, Py_None) == 0 && add(&lowering, form, pieces, start, end)
                       : end && succeeded(PyObject_CallFunctionObjArgs(read_other, shape, start, end, NULL));
        Py_XDECREF(end);
        Py_XDECREF(shape);
        Py_XDECREF(pieces);
        Py_XDECREF(start);
    }
    PyMem_Free(buffer);
    return is_done ? Py_NewRef(Py_None) : NULL;
}

static PyMethodDef methods[] = {
    {"add_op", add_op, METH_VARARGS, NULL}, {"add_lines", add_lines, METH_VARARGS, NULL}, {NULL, NULL, 0, NULL}};

static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "_lowering", NULL, -1, methods};

#define INTERN(name) &&(interned.name = PyUnicode_InternFromString(#name))
#define OF_OP(name) &&(slot.name = PyObject_GetAttrString(op_class, #name))
#define OF_VALUE(name) &&(slot.name = PyObject_GetAttrString(value_class, #name))

PyMODINIT_FUNC PyInit__lowering(void) {
    PyObject *core = PyImport_ImportModule("irlens.ir.core");
    int is_ready = core && (op_class = PyObject_GetAttrString(core, "Op")) &&
                   (value_class = PyObject_GetAttrString(core, "Value")) && (empty_tuple = PyTuple_New(0)) &&
                   (empty_string = PyUnicode_FromString("")) ATTRIBUTES(INTERN) OP_SLOTS(OF_OP) VALUE_SLOTS(OF_VALUE);
    Py_XDECREF(core);
    if (!is_ready) return NULL;
    set_slot = (descrsetfunc)PyType_GetSlot(Py_TYPE(slot.form), Py_tp_descr_set);
    get_slot = (descrgetfunc)PyType_GetSlot(Py_TYPE(slot.form), Py_tp_descr_get);
    return PyModule_Create(&module);
}
