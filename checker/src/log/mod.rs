//! From bytes to events.
//!
//! ```text
//! source -> frame -> [document] -> join or [merge] -> [map] -> [split] -> decode -> [order] -> batch
//! ```
//!
//! The stages before `decode` know no spec, and pass records to each other in chunks of text. An error travels at the
//! end of a chunk, so the good records before it are always checked first. Only `order` holds a whole log.

mod batch;
mod batcher;
mod chunk;
mod decode;
mod document;
mod error;
mod frame;
mod header;
mod json;
mod locate;
mod map;
mod merge;
mod notes;
mod options;
mod order;
mod source;
mod split;
mod stamp;
mod stream;
mod trace;

pub use self::batch::{Batch, Event, PartialOrder};
pub use self::error::{LogError, Origin};
pub use self::header::Header;
pub use self::locate::{Field, locate};
pub use self::notes::Notes;
pub use self::options::{InputKind, LogOptions};
pub use self::stream::Stream;
pub use self::trace::{Trace, traces};
