#include "job_queue.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct Job {
  void (*run)(void* argument);
  void* argument;
  struct Job* next;
} Job;

struct JobQueue {
  pthread_t workers[WORKER_COUNT];
  pthread_mutex_t mutex;
  pthread_cond_t changed;
  Job* first;
  Job* last;
  /* Jobs that are waiting or running, and one more until finish_jobs is called. */
  int unfinished;
};

static void* work(void* argument) {
  JobQueue* queue = argument;
  pthread_mutex_lock(&queue->mutex);
  while (queue->unfinished > 0) {
    Job* job = queue->first;
    if (job == NULL) {
      pthread_cond_wait(&queue->changed, &queue->mutex);
      continue;
    }
    queue->first = job->next;
    pthread_mutex_unlock(&queue->mutex);
    job->run(job->argument);
    free(job);
    pthread_mutex_lock(&queue->mutex);
    --queue->unfinished;
  }
  pthread_cond_broadcast(&queue->changed);
  pthread_mutex_unlock(&queue->mutex);
  return NULL;
}

JobQueue* start_workers(void) {
  JobQueue* queue = calloc(1, sizeof *queue);
  if (queue == NULL) abort();
  queue->unfinished = 1;
  pthread_mutex_init(&queue->mutex, NULL);
  pthread_cond_init(&queue->changed, NULL);
  for (int i = 0; i < WORKER_COUNT; ++i) {
    if (pthread_create(&queue->workers[i], NULL, work, queue) != 0) abort();
  }
  return queue;
}

int submit_job(void* user, void (*run)(void* argument), void* argument) {
  JobQueue* queue = user;
  Job* job = malloc(sizeof *job);
  if (job == NULL) return 1;
  *job = (Job){run, argument, NULL};
  pthread_mutex_lock(&queue->mutex);
  *(queue->first == NULL ? &queue->first : &queue->last->next) = job;
  queue->last = job;
  ++queue->unfinished;
  pthread_cond_signal(&queue->changed);
  pthread_mutex_unlock(&queue->mutex);
  return 0;
}

void finish_jobs(JobQueue* queue) {
  pthread_mutex_lock(&queue->mutex);
  --queue->unfinished;
  pthread_cond_broadcast(&queue->changed);
  pthread_mutex_unlock(&queue->mutex);
  for (int i = 0; i < WORKER_COUNT; ++i) pthread_join(queue->workers[i], NULL);
  pthread_cond_destroy(&queue->changed);
  pthread_mutex_destroy(&queue->mutex);
  free(queue);
}
