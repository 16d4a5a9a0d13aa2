// The inner loop of lowering: splits the lines of a printed body at their holes, as lexer.HOLES does.
#include <Python.h>
#include <string.h>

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
static Py_ssize_t read_line(const char **cursor, char *shape, PyObject *type_names, PyObject *pieces) {
    const char *at = *cursor, *end;
    char *out = shape;
    while (*at && (*at != '\n' || continues(at + 1))) {
        if ((*at != '%' && *at != '!') || (end = hole_end(at)) == at) {
            *out++ = *at++;
            continue;
        }
        PyObject *name = PyUnicode_FromStringAndSize(at, end - at);
        int is_type = name ? PySet_Contains(type_names, name) : -1;
        int has_failed = is_type < 0 || PyList_Append(pieces, name) < 0 || PyList_Append(pieces, name) < 0;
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

static PyObject *split_lines(PyObject *self, PyObject *arguments) {
    const char *text;
    Py_ssize_t start;
    PyObject *type_names;
    if (!PyArg_ParseTuple(arguments, "ynO!", &text, &start, &PyFrozenSet_Type, &type_names)) return NULL;
    char *shape = PyMem_Malloc(2 * strlen(text) + 1);  // A hole has two characters or more, and gains two at most.
    if (!shape) return PyErr_NoMemory();
    PyObject *pieces = PyList_New(0), *lines = PyList_New(0), *result = NULL;
    int is_fine = pieces && lines;
    for (const char *at = text; is_fine && *at; at += *at == '\n') {
        Py_ssize_t base = PyList_Size(pieces), first = at + strspn(at, " \t") - text;
        Py_ssize_t length = read_line(&at, shape, type_names, pieces);
        if (length == 0) continue;
        PyObject *own = length < 0 ? NULL : PyUnicode_FromStringAndSize(shape, length);
        PyObject *line = own ? Py_BuildValue("Nnnn", own, base, start + first, start + (at - text)) : NULL;
        is_fine = line && PyList_Append(lines, line) == 0;
        Py_XDECREF(line);
    }
    if (is_fine) result = PyTuple_Pack(2, pieces, lines);
    Py_XDECREF(pieces);
    Py_XDECREF(lines);
    PyMem_Free(shape);
    return result;
}

static PyMethodDef methods[] = {{"split_lines", split_lines, METH_VARARGS, NULL}, {NULL, NULL, 0, NULL}};

static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "_lines", NULL, 0, methods};

PyMODINIT_FUNC PyInit__lines(void) { return PyModuleDef_Init(&module); }
