/* A line on the terminal that says what takes so long. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

/* Starts the clock. Nothing shows in the first second, or if stderr is no terminal. */
void progress_start(void);

__attribute__((format(printf, 1, 2))) void progress_show(const char *format, ...);

/* Call before printing anything. */
void progress_hide(void);

double seconds_now(void);

#endif
