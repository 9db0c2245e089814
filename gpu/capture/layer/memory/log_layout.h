/* What the layer adds to the debug buffer's layout. The kernel that copies entries includes it too. */
#ifndef LOG_LAYOUT_H
#define LOG_LAYOUT_H

/* A spare word of the header. It holds the slot at which the dispatch's entries start. */
#define LOG_AT_FIRST_SLOT 40u

#define COPIER_GROUP_THREADS 128

#endif
