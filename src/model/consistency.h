/* consistency.h: consistency levels, which say how many replicas must answer a request. The
 * embedded store has one replica, and satisfies every level. */
#pragma once

/* Numbered as in the native protocol. */
typedef enum {
    CLN_LEVEL_ANY,
    CLN_LEVEL_ONE,
    CLN_LEVEL_TWO,
    CLN_LEVEL_THREE,
    CLN_LEVEL_QUORUM,
    CLN_LEVEL_ALL,
    CLN_LEVEL_LOCAL_QUORUM,
    CLN_LEVEL_EACH_QUORUM,
    CLN_LEVEL_SERIAL,
    CLN_LEVEL_LOCAL_SERIAL,
    CLN_LEVEL_LOCAL_ONE,
    CLN_LEVELS,
} ClnConsistencyLevel;
