/* The assertions that 2014 submissions use, active when DEBUG is defined. */
#ifndef CONTRACTS_H
#define CONTRACTS_H

#include <assert.h>

#ifdef DEBUG
#define ASSERT(condition) assert(condition)
#else
#define ASSERT(condition) ((void)0)
#endif
#define REQUIRES(condition) ASSERT(condition)
#define ENSURES(condition) ASSERT(condition)

#endif
