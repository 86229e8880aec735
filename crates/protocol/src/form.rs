//! A step's form, as the engine derives it from the step's schema.

crate::messages! {
    pub struct Form {
        pub op: String,
        pub menu: String,
        pub title: String,
        pub help: String,
        pub fields: Vec<Field>,
    }

    pub struct Field {
        pub name: String,
        pub label: String,
        pub help: String,
        pub required: bool,
        pub shape: Shape,
    }

    pub enum Shape {
        /// Text, in the schema's `format`.
        Text(String),
        Integer { min: i64, max: i64 },
        Bool,
        /// Left unticked it is open, and the step asks if it matters.
        OpenBool,
        /// Each value with its label.
        Choice(Vec<(String, String)>),
        List(Box<Shape>),
        Record(Vec<Field>),
    }
}
