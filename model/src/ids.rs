//! Typed indices. Each indexes a `Vec` or a slice directly.

/// For code that works on any kind of index.
pub trait Id: Copy + Ord + std::hash::Hash {
    fn index(self) -> usize;
}

/// Declares typed indices.
#[macro_export]
macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            pub fn new(index: usize) -> Self {
                Self(index as u32)
            }

            pub fn index(self) -> usize {
                self.0 as usize
            }

            /// The first `count` ids.
            pub fn range(count: usize) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
                (0..count as u32).map(Self)
            }

            /// The items of a table with their ids.
            pub fn enumerate<T>(table: &[T]) -> impl DoubleEndedIterator<Item = (Self, &T)> + Clone {
                Self::range(table.len()).zip(table)
            }

            /// Appends to a table and returns the new item's id.
            pub fn push<T>(table: &mut Vec<T>, item: T) -> Self {
                table.push(item);
                Self::new(table.len() - 1)
            }
        }

        impl $crate::Id for $name {
            fn index(self) -> usize {
                self.0 as usize
            }
        }

        $crate::ids!(@index $name, Vec<T>);
        $crate::ids!(@index $name, [T]);
    )*};
    (@index $name:ident, $table:ty) => {
        impl<T> std::ops::Index<$name> for $table {
            type Output = T;

            #[inline]
            fn index(&self, id: $name) -> &T {
                &self[id.0 as usize]
            }
        }

        impl<T> std::ops::IndexMut<$name> for $table {
            #[inline]
            fn index_mut(&mut self, id: $name) -> &mut T {
                &mut self[id.0 as usize]
            }
        }
    };
}

ids! {
    /// A source file of a model.
    FileId,
    /// A variable of a model or of a system.
    VarId,
    /// A procedure of a model.
    ProcedureId,
    /// A control location within one procedure or process.
    LocationId,
    /// A transition within one procedure.
    TransitionId,
    /// A place that a property can name.
    MarkId,
    /// A process of a system.
    ProcessId,
    /// An edge within one process.
    EdgeId,
}
