// Hands one grammar to Python. Compiled once per grammar, with GRAMMAR set to its name.
#include <Python.h>

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define QUOTE(a) #a
#define TEXT(a) QUOTE(a)

void *JOIN(tree_sitter_, GRAMMAR)(void);

static PyObject *language(PyObject *self, PyObject *unused) {
    return PyCapsule_New(JOIN(tree_sitter_, GRAMMAR)(), "tree_sitter.Language", NULL);
}

static PyMethodDef methods[] = {
    {"language", language, METH_NOARGS, "The grammar, as a capsule for tree_sitter.Language."},
    {NULL, NULL, 0, NULL},
};

static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "_" TEXT(GRAMMAR), NULL, 0, methods};

PyMODINIT_FUNC JOIN(PyInit__, GRAMMAR)(void) { return PyModuleDef_Init(&module); }
