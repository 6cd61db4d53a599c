/* A shared object that is not a plug-in. */
const int cln_not_an_entry = 1;
