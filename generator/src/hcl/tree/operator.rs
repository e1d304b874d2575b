//! Operators.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnaryOperator {
    Negate,
    Not,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Logic(Logic),
    Equal,
    NotEqual,
    Comparison(Comparison),
    Arithmetic(Arithmetic),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Logic {
    And,
    Or,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Operator {
    pub fn parse(symbol: &str) -> Option<Self> {
        Some(match symbol {
            "||" => Self::Logic(Logic::Or),
            "&&" => Self::Logic(Logic::And),
            "==" => Self::Equal,
            "!=" => Self::NotEqual,
            "<" => Self::Comparison(Comparison::Less),
            "<=" => Self::Comparison(Comparison::AtMost),
            ">" => Self::Comparison(Comparison::Greater),
            ">=" => Self::Comparison(Comparison::AtLeast),
            "+" => Self::Arithmetic(Arithmetic::Add),
            "-" => Self::Arithmetic(Arithmetic::Subtract),
            "*" => Self::Arithmetic(Arithmetic::Multiply),
            "/" => Self::Arithmetic(Arithmetic::Divide),
            "%" => Self::Arithmetic(Arithmetic::Remainder),
            _ => return None,
        })
    }

    /// The higher, the tighter it binds.
    pub fn precedence(self) -> u8 {
        match self {
            Self::Logic(Logic::Or) => 0,
            Self::Logic(Logic::And) => 1,
            Self::Equal | Self::NotEqual => 2,
            Self::Comparison(_) => 3,
            Self::Arithmetic(Arithmetic::Add | Arithmetic::Subtract) => 4,
            Self::Arithmetic(_) => 5,
        }
    }
}

impl Comparison {
    /// What holds with the two sides swapped.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
        }
    }
}
