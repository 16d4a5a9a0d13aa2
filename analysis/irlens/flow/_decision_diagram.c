// The inner loop of initialisation/path_conditions.py: the conjunction of two decision diagrams (Bryant's "apply").
// All state is in Python objects. _decision_diagram.pyi says what they hold.
#include <Python.h>
#include <stdlib.h>

typedef long long Condition;  // 0 is none: not known yet, or an exception is set
enum { ALWAYS = 1, NEVER = -1, MAX_WORK_AT_ONCE = 3000 };  // The limit also bounds the depth of recursion.

typedef struct {
    PyObject *tests, *numbers, *conjunctions, *sizes, *charge;
    long work;
} Diagrams;

typedef struct {
    PyObject *unknown, *ends, *outcomes;  // borrowed
    long rank;
    int sign;
} Test;

static int read_diagrams(PyObject *tuple, Diagrams *d) {
    d->work = 0;
    return PyArg_UnpackTuple(tuple, "", 5, 5, &d->tests, &d->numbers, &d->conjunctions, &d->sizes, &d->charge);
}

static int read_test(Diagrams *d, Condition condition, Test *test) {
    PyObject *rank, *tuple = PyList_GetItem(d->tests, (Py_ssize_t)llabs(condition));
    if (!tuple || !PyArg_UnpackTuple(tuple, "", 4, 4, &test->unknown, &rank, &test->ends, &test->outcomes)) return 0;
    test->rank = PyLong_AsLong(rank);
    test->sign = condition < 0 ? -1 : 1;
    return 1;
}

static Condition outcome_at(Test *test, Py_ssize_t index) {
    return test->sign * PyLong_AsLongLong(PyTuple_GetItem(test->outcomes, index));
}

// Takes over the reference to `item`, which may be NULL.
static int append(PyObject *list, PyObject *item) {
    int is_done = item && PyList_Append(list, item) == 0;
    Py_XDECREF(item);
    return is_done;
}

static int remember(PyObject *dict, PyObject *key, Condition condition) {
    PyObject *number = PyLong_FromLongLong(condition);
    int is_done = number && PyDict_SetItem(dict, key, number) == 0;
    Py_XDECREF(number);
    return is_done;
}

static Condition add_test(Diagrams *d, PyObject *test, Condition *outcomes, Py_ssize_t count) {
    long long size = 1;
    for (Py_ssize_t i = 0, first; i < count; i++) {
        for (first = i < 8 ? 0 : i - 8; outcomes[first] != outcomes[i];) first++;
        if (first < i) continue;
        PyObject *own = PyList_GetItem(d->sizes, (Py_ssize_t)llabs(outcomes[i]));
        if (!own) return 0;
        if (size < INT_MAX) size += PyLong_AsLongLong(own);
    }
    Condition number = PyList_Size(d->tests);
    int is_done = append(d->sizes, PyLong_FromLongLong(size < INT_MAX ? size : INT_MAX)) &&
                  append(d->tests, Py_NewRef(test)) && remember(d->numbers, test, number);
    return is_done ? number : 0;
}

// The condition that is outcomes[i] in the interval before ends[i]. Changes both arrays.
static Condition make_test(Diagrams *d, Test *top, PyObject **ends, Condition *outcomes, Py_ssize_t length) {
    Py_ssize_t count = 0;
    for (Py_ssize_t i = 0; i < length; i++) {
        if (i + 1 < length && outcomes[i] == outcomes[i + 1]) continue;
        ends[count] = ends[i];
        outcomes[count++] = outcomes[i];
    }
    if (count == 1) return outcomes[0];
    Condition sign = outcomes[0] < 0 ? -1 : 1, result = 0;
    PyObject *kept_ends = PyTuple_New(count), *kept_outcomes = PyTuple_New(count), *test = NULL;
    Py_ssize_t filled = 0;
    for (; kept_ends && kept_outcomes && filled < count; filled++) {
        PyObject *outcome = PyLong_FromLongLong(outcomes[filled] *= sign);
        if (!outcome) break;
        PyTuple_SetItem(kept_outcomes, filled, outcome);
        PyTuple_SetItem(kept_ends, filled, Py_NewRef(ends[filled]));
    }
    if (filled == count) test = Py_BuildValue("OlOO", top->unknown, top->rank, kept_ends, kept_outcomes);
    if (test) {
        PyObject *known = PyDict_GetItem(d->numbers, test);
        result = known ? PyLong_AsLongLong(known) : add_test(d, test, outcomes, count);
    }
    Py_XDECREF(test);
    Py_XDECREF(kept_ends);
    Py_XDECREF(kept_outcomes);
    return sign * result;
}

static Condition trivial(Condition a, Condition b) {
    if (a == b || b == ALWAYS) return a;
    if (a == ALWAYS) return b;
    return a == NEVER || b == NEVER || a == -b ? NEVER : 0;
}

static Condition conjoin(Diagrams *d, Condition a, Condition b);

// Splits both conditions at the ends of the topmost unknown's intervals, and conjoins the parts.
static Condition expand(Diagrams *d, Condition a, Condition b) {
    Test top, other;
    if (!read_test(d, a, &top) || !read_test(d, b, &other)) return 0;
    if (top.rank < other.rank) return expand(d, b, a);
    int is_shared = top.unknown == other.unknown;
    Py_ssize_t length = PyTuple_Size(top.ends), most = length + (is_shared ? PyTuple_Size(other.ends) : 0);
    Condition *outcomes = PyMem_Malloc(most * (sizeof(Condition) + sizeof(PyObject *))), result = 0;
    if (!outcomes) return PyErr_NoMemory(), 0;
    PyObject **ends = (PyObject **)(outcomes + most);
    long work = ++d->work;
    Py_ssize_t count = 0, i = 0, j = 0;
    while (i < length) {
        PyObject *end = PyTuple_GetItem(top.ends, i), *rival = is_shared ? PyTuple_GetItem(other.ends, j) : end;
        if (!rival) break;
        int order = end == rival ? 0 : PyObject_RichCompareBool(end, rival, Py_GT) - PyObject_RichCompareBool(end, rival, Py_LT);
        if (!(outcomes[count] = conjoin(d, outcome_at(&top, i), is_shared ? outcome_at(&other, j) : b))) break;
        ends[count++] = order > 0 ? rival : end;
        i += order <= 0;
        j += order >= 0;
    }
    d->work += d->work > work;  // for coming back to this test
    if (i == length) result = make_test(d, &top, ends, outcomes, count);
    PyMem_Free(outcomes);
    return result;
}

// Also gives 0, without an exception, once it has taken too much work.
static Condition conjoin(Diagrams *d, Condition a, Condition b) {
    Condition result = trivial(a, b);
    if (result) return result;
    PyObject *key = PyLong_FromLongLong(a < b ? a * (1LL << 32) + b : b * (1LL << 32) + a);
    if (!key) return 0;
    PyObject *known = PyDict_GetItem(d->conjunctions, key);
    if (known) result = PyLong_AsLongLong(known);
    else if (d->work < MAX_WORK_AT_ONCE && (result = expand(d, a, b)) && !remember(d->conjunctions, key, result)) result = 0;
    Py_DECREF(key);
    return result;
}

static PyObject *both(PyObject *self, PyObject *const *arguments, Py_ssize_t count) {
    if (count != 3) return PyErr_Format(PyExc_TypeError, "both() takes 3 arguments");
    Condition a = PyLong_AsLongLong(arguments[1]), b = PyLong_AsLongLong(arguments[2]), result = trivial(a, b);
    if (PyErr_Occurred()) return NULL;
    if (result) return PyLong_FromLongLong(result);
    Diagrams d;
    if (!read_diagrams(arguments[0], &d)) return NULL;
    result = conjoin(&d, a, b);
    if (PyErr_Occurred()) return NULL;
    if (d.work) {
        PyObject *charged = PyObject_CallFunction(d.charge, "lL", d.work, result);
        if (!charged) return NULL;
        Py_DECREF(charged);
    }
    return PyLong_FromLongLong(result);
}

static PyObject *test(PyObject *self, PyObject *arguments) {
    Diagrams d;
    Test top = {.sign = 1};
    PyObject *state;
    if (!PyArg_ParseTuple(arguments, "OOlO!O!", &state, &top.unknown, &top.rank, &PyTuple_Type, &top.ends,
                          &PyTuple_Type, &top.outcomes) || !read_diagrams(state, &d)) return NULL;
    Py_ssize_t count = PyTuple_Size(top.ends);
    if (!count || count != PyTuple_Size(top.outcomes)) return PyErr_Format(PyExc_ValueError, "one outcome per end");
    Condition *outcomes = PyMem_Malloc(count * (sizeof(Condition) + sizeof(PyObject *)));
    if (!outcomes) return PyErr_NoMemory();
    PyObject **ends = (PyObject **)(outcomes + count);
    for (Py_ssize_t i = 0; i < count; i++) {
        ends[i] = PyTuple_GetItem(top.ends, i);
        outcomes[i] = outcome_at(&top, i);
    }
    Condition result = PyErr_Occurred() ? 0 : make_test(&d, &top, ends, outcomes, count);
    PyMem_Free(outcomes);
    return PyErr_Occurred() ? NULL : PyLong_FromLongLong(result);
}

static PyMethodDef methods[] = {
    {"both", (PyCFunction)(void (*)(void))both, METH_FASTCALL, NULL},
    {"test", test, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "_decision_diagram", NULL, 0, methods};

PyMODINIT_FUNC PyInit__decision_diagram(void) { return PyModuleDef_Init(&module); }
