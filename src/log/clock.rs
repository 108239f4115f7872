//! One source's timeline, from stamps that may lack a year or a zone.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::stamp::{self, DAY, Stamp};
use crate::fact::{Micros, SECOND};

/// What the user says that the logs do not.
#[derive(Clone, Debug, Default)]
pub struct Calendar {
    /// The year in which a log starts.
    pub year: Option<i16>,
    pub zone: Option<TimeZone>,
}

/// Places stamps on a timeline that reads like the log's own wall clock.
///
/// A year or zone that shows only late in the log changes the `Frame`, never a time already given.
#[derive(Debug)]
pub struct Clock {
    calendar: Calendar,
    /// No record is later than this, which decides the year when nothing states it.
    limit: Micros,
    frame: Frame,
    /// The last reading of the wall clock.
    previous: Option<Micros>,
    /// The last day without a year, and its midnight.
    today: Option<(i8, i8, Micros)>,
}

/// What turns a time on a source's timeline into an instant.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// The true wall clock, less the timeline.
    shift: Micros,
    offset: Option<i32>,
    zone: Option<TimeZone>,
    pub year_known: bool,
}

impl Clock {
    pub fn new(calendar: &Calendar, written: Timestamp) -> Self {
        let frame = Frame { zone: calendar.zone.clone(), year_known: calendar.year.is_some(), ..Frame::default() };
        Self { calendar: calendar.clone(), limit: written.as_microsecond() + DAY, frame, previous: None, today: None }
    }

    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    pub fn place(&mut self, stamp: Stamp) -> Micros {
        let wall = match stamp {
            Stamp::Yearless { month, day, time } => self.midnight(month, day) + time,
            Stamp::Wall { wall, zone } => {
                self.frame.offset = self.frame.offset.or(zone);
                self.learn_year(wall)
            }
            Stamp::Instant { utc, zone } => {
                let offset = match (&self.frame.zone, Timestamp::from_microsecond(utc)) {
                    (Some(zone), Ok(instant)) => zone.to_offset(instant).seconds(),
                    _ => *self.frame.offset.get_or_insert(zone),
                };
                self.learn_year(utc + i64::from(offset) * SECOND)
            }
        };
        self.previous = Some(wall);
        wall - self.frame.shift
    }

    fn midnight(&mut self, month: i8, day: i8) -> Micros {
        if let Some((_, _, midnight)) = self.today.filter(|today| (today.0, today.1) == (month, day)) {
            return midnight;
        }
        let midnight = match (self.previous, self.calendar.year) {
            // A step back of up to four months is disorder or joined logs; a longer one is New Year.
            (Some(previous), _) => nearest_day(month, day, previous + 60 * DAY),
            (None, Some(year)) => stamp::midnight(year, month, day).unwrap_or(self.limit),
            (None, None) => stamp::latest_day(month, day, self.limit),
        };
        self.today = Some((month, day, midnight));
        midnight
    }

    fn learn_year(&mut self, wall: Micros) -> Micros {
        if let (false, Some(previous)) = (self.frame.year_known, self.previous) {
            self.frame.shift = years_towards(previous, wall);
            self.today = None;
        }
        self.frame.year_known = true;
        wall
    }
}

impl Frame {
    pub fn is_zoned(&self) -> bool {
        self.offset.is_some() || self.zone.is_some()
    }

    pub fn instant(&self, time: Micros) -> Timestamp {
        let wall = Timestamp::from_microsecond(time + self.shift).unwrap_or_default();
        let instant = match &self.zone {
            Some(zone) => zone.to_timestamp(TimeZone::UTC.to_datetime(wall)),
            None => Timestamp::from_microsecond(time + self.shift - i64::from(self.offset.unwrap_or(0)) * SECOND),
        };
        instant.unwrap_or(wall)
    }
}

/// `01:56:12`, as the log wrote it.
pub fn time_of_day(time: Micros) -> String {
    let seconds = time.rem_euclid(DAY) / SECOND;
    // `format!` takes ten times as long, and every finding has two of these.
    let digits = |number: i64| [number / 10, number % 10].map(|digit| char::from(b'0' + digit as u8));
    let [hour, minute, second] = [seconds / 3600, seconds / 60 % 60, seconds % 60].map(digits);
    String::from_iter([hour[0], hour[1], ':', minute[0], minute[1], ':', second[0], second[1]])
}

fn nearest_day(month: i8, day: i8, target: Micros) -> Micros {
    let year = stamp::year_of(target);
    let candidates = (year - 1..=year + 1).filter_map(|year| stamp::midnight(year, month, day));
    candidates.min_by_key(|midnight| (midnight - target).abs()).unwrap_or(target)
}

/// The whole years that bring `time` nearest to `target`.
pub fn years_towards(time: Micros, target: Micros) -> Micros {
    let date = TimeZone::UTC.to_datetime(Timestamp::from_microsecond(time).unwrap_or_default());
    nearest_day(date.month(), date.day(), target) - (time - time.rem_euclid(DAY))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clock() -> Clock {
        Clock::new(&Calendar::default(), "2026-06-01T00:00:00Z".parse().unwrap())
    }

    #[test]
    fn survives_new_year_with_records_out_of_order() {
        let mut clock = clock();
        let late = Stamp::Yearless { month: 12, day: 31, time: DAY - SECOND };
        let early = Stamp::Yearless { month: 1, day: 1, time: SECOND };
        let times = [late, early, late, early].map(|stamp| clock.place(stamp));
        assert_eq!(times.map(|time| (time - times[0]) / SECOND), [0, 2, 0, 2]);
        assert_eq!(clock.frame().instant(times[0]).to_string(), "2025-12-31T23:59:59Z");
    }

    #[test]
    fn a_late_year_and_zone_apply_to_earlier_records() {
        let mut clock = clock();
        let first = clock.place(Stamp::Yearless { month: 3, day: 5, time: 7200 * SECOND });
        let second = clock.place(stamp::any(b"2021-03-05T02:00:10+02:00").unwrap());
        assert_eq!(second - first, 10 * SECOND);
        assert_eq!(clock.frame().instant(first).to_string(), "2021-03-05T00:00:00Z");
    }

    #[test]
    fn the_leap_day_falls_in_a_leap_year() {
        let mut clock = clock();
        let time = clock.place(Stamp::Yearless { month: 2, day: 29, time: 0 });
        assert_eq!(clock.frame().instant(time).to_string(), "2024-02-29T00:00:00Z");
    }
}
