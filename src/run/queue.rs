//! Puts work that ends in any order back in the order in which it began.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

pub struct Queue<T> {
    state: Mutex<State<T>>,
    has_room: Condvar,
    /// Once this much is held, a worker that is early waits.
    capacity: usize,
}

struct State<T> {
    /// The number whose turn it is.
    turn: usize,
    /// Each with its size.
    early: BTreeMap<usize, (T, usize)>,
    held: usize,
    is_abandoned: bool,
}

/// A place in the order. If its worker panics, the queue opens, so that no other waits for it.
pub struct Ticket<'q, T> {
    queue: &'q Queue<T>,
    number: usize,
}

impl<T> Queue<T> {
    pub fn new(capacity: usize) -> Self {
        Self {
            state: Mutex::new(State { turn: 0, early: BTreeMap::new(), held: 0, is_abandoned: false }),
            has_room: Condvar::new(),
            capacity,
        }
    }

    /// Numbers count from 0, and each must be handed in.
    pub fn ticket(&self, number: usize) -> Ticket<'_, T> {
        Ticket { queue: self, number }
    }
}

impl<T> Ticket<'_, T> {
    /// Calls `take` for each item whose turn has come, which may be none, or those of other workers.
    pub fn hand_in(self, item: T, size: usize, mut take: impl FnMut(T)) {
        let Queue { state: shared, has_room, capacity } = self.queue;
        let mut state = lock(shared);
        state.early.insert(self.number, (item, size));
        state.held += size;
        // The turn moves on only after `take`, so no two workers are ever in it.
        while let turn = state.turn
            && let Some((item, size)) = state.early.remove(&turn)
        {
            drop(state);
            take(item);
            state = lock(shared);
            if state.held > *capacity {
                has_room.notify_all();
            }
            (state.turn, state.held) = (turn + 1, state.held - size);
        }
        drop(
            has_room
                .wait_while(state, |state| state.held > *capacity && state.turn <= self.number && !state.is_abandoned),
        );
    }
}

impl<T> Drop for Ticket<'_, T> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            lock(&self.queue.state).is_abandoned = true;
            self.queue.has_room.notify_all();
        }
    }
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    #[test]
    fn keeps_the_order_and_bounds_what_is_held() {
        const WORKERS: usize = 4;
        for capacity in [0, 3, 50] {
            let (queue, next, taken) = (Queue::new(capacity), AtomicUsize::new(0), Mutex::new(Vec::new()));
            let work = || {
                while let number @ ..2000 = next.fetch_add(1, Ordering::SeqCst) {
                    (0..number % 7).for_each(|_| std::thread::yield_now());
                    queue.ticket(number).hand_in(number, 1, |number| {
                        assert!(lock(&queue.state).held <= capacity + WORKERS);
                        lock(&taken).push(number);
                    });
                }
            };
            std::thread::scope(|scope| (0..WORKERS).for_each(|_| _ = scope.spawn(work)));
            assert_eq!(*lock(&taken), Vec::from_iter(0..2000));
        }
    }
}
