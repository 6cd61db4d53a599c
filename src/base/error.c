#include "base/error.h"

G_DEFINE_QUARK(colonnade, cln_error)
