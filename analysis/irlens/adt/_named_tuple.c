// The constructor and the fields of named tuples.
#include <Python.h>
#include <structmember.h>

#define MAX_FIELDS 32

static PyMemberDef members[MAX_FIELDS];
static PyObject *FIELDS, *FIELD_DEFAULTS;
static newfunc new_tuple;

// A value for each field, from arguments that name some or leave some out.
static PyObject *completed(PyObject *type, PyObject *fields, PyObject *given, PyObject *named) {
    Py_ssize_t count = PyTuple_Size(fields), given_count = PyTuple_Size(given);
    Py_ssize_t unused = given_count + (named ? PyDict_Size(named) : 0);
    PyObject *defaults = PyObject_GetAttr(type, FIELD_DEFAULTS), *values = defaults ? PyTuple_New(count) : NULL;
    for (Py_ssize_t at = 0; values && at < count; at++) {
        PyObject *field = PyTuple_GetItem(fields, at);
        PyObject *value = at < given_count ? PyTuple_GetItem(given, at) : named ? PyDict_GetItem(named, field) : NULL;
        unused -= value != NULL;
        if (value || (value = PyDict_GetItem(defaults, field))) {
            PyTuple_SetItem(values, at, Py_NewRef(value));
        } else {
            PyErr_Format(PyExc_TypeError, "%R needs a value for %R", type, field);
            Py_CLEAR(values);
        }
    }
    if (values && unused) {
        PyErr_Format(PyExc_TypeError, "%R takes one value for each of %R, and no other", type, fields);
        Py_CLEAR(values);
    }
    Py_XDECREF(defaults);
    return values;
}

static PyObject *create(PyTypeObject *type, PyObject *given, PyObject *named) {
    PyObject *fields = PyObject_GetAttr((PyObject *)type, FIELDS);
    if (!fields) return NULL;
    int is_complete = !named && PyTuple_Size(given) == PyTuple_Size(fields);
    PyObject *values = is_complete ? Py_NewRef(given) : completed((PyObject *)type, fields, given, named);
    PyObject *arguments = values ? PyTuple_Pack(1, values) : NULL;
    PyObject *made = arguments ? new_tuple(type, arguments, NULL) : NULL;
    Py_XDECREF(arguments);
    Py_XDECREF(values);
    Py_DECREF(fields);
    return made;
}

// The interpreter reads such a member as quickly as a slot.
static PyObject *field(PyObject *self, PyObject *arguments) {
    PyTypeObject *type;
    Py_ssize_t position;
    if (!PyArg_ParseTuple(arguments, "O!n", &PyType_Type, &type, &position)) return NULL;
    if (position < 0 || position >= MAX_FIELDS) {
        return PyErr_Format(PyExc_TypeError, "%R has more than %d fields", type, MAX_FIELDS);
    }
    return PyDescr_NewMember(type, &members[position]);
}

static PyMethodDef methods[] = {{"field", field, METH_VARARGS, NULL}, {NULL, NULL, 0, NULL}};
static PyType_Slot slots[] = {{Py_tp_new, create}, {0, NULL}};
static PyType_Spec base = {"irlens.adt._named_tuple.Base", 0, 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_named_tuple", NULL, -1, methods};

PyMODINIT_FUNC PyInit__named_tuple(void) {
    PyObject *size = PyObject_GetAttrString((PyObject *)&PyTuple_Type, "__basicsize__");
    if (!size) return NULL;
    for (int at = 0; at < MAX_FIELDS; at++) {
        Py_ssize_t offset = PyLong_AsSsize_t(size) + at * sizeof(PyObject *);
        members[at] = (PyMemberDef){"field", T_OBJECT_EX, offset, READONLY, NULL};
    }
    Py_DECREF(size);
    new_tuple = (newfunc)PyType_GetSlot(&PyTuple_Type, Py_tp_new);
    FIELDS = PyUnicode_InternFromString("_fields");
    FIELD_DEFAULTS = PyUnicode_InternFromString("_field_defaults");
    PyObject *type = FIELDS && FIELD_DEFAULTS ? PyType_FromSpecWithBases(&base, (PyObject *)&PyTuple_Type) : NULL;
    PyObject *module = type ? PyModule_Create(&definition) : NULL;
    if (module && PyModule_AddObjectRef(module, "Base", type) < 0) Py_CLEAR(module);
    Py_XDECREF(type);
    return module;
}
