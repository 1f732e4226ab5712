/* Stands for an engine's job system: a few threads that take jobs from one queue. */

#ifndef JOB_QUEUE_H
#define JOB_QUEUE_H

enum { WORKER_COUNT = 4 };

typedef struct JobQueue JobQueue;

JobQueue* start_workers(void);

/* Returns 0 if it took the job. `user` is a JobQueue, so that it suits texbake_threads as it is. */
int submit_job(void* user, void (*run)(void* argument), void* argument);

/* Runs all jobs, with those that they submit, and frees the queue. */
void finish_jobs(JobQueue* queue);

#endif
