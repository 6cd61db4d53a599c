/* lender.h: lends the files of a running store, as of one moment, to another process.
 *
 * The borrower connects to a socket in the store's folder, so it needs access to that folder. The
 * store links its files into a folder there, and removes the links when the borrower hangs up. It
 * never takes a path from the borrower, and has one at a time. */
#pragma once

#include "store/embedded/db.h"

typedef struct ClnLender ClnLender;

/* Has a thread of its own. */
ClnLender *cln_lender_start(ClnDb *db, GError **error);
void cln_lender_stop(ClnLender *lender);

typedef struct ClnLoan ClnLoan;

/* Asks the store in @folder. Returns NULL without an error where none is running. */
ClnLoan *cln_loan_begin(const char *folder, GError **error);
void cln_loan_free(ClnLoan *loan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnLoan, cln_loan_free)

const char *cln_loan_folder(const ClnLoan *loan);

/* Fails unless the files have all been there from the beginning until now. */
gboolean cln_loan_confirm(ClnLoan *loan, GError **error);
