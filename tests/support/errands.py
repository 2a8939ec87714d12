"""Errands for a pool of workers, which must be able to import them."""

import os
import time


def desk(progress):
    return progress


def process(_):
    return os.getpid()


def heedful(progress):
    while True:
        progress(0.5)
        time.sleep(0.01)


def heedless(progress):
    progress(0.5)
    while True:
        pass


def fatal(_):
    os._exit(1)
