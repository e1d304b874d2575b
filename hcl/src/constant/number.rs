//! The engines' numbers: binary floating point with 512 bits, rounded to even.

use std::cmp::Ordering;
use std::fmt;

use num_bigint::{BigInt, BigUint, Sign};

use crate::tree::{Arithmetic, number_literal};

const PRECISION: u64 = 512;
/// What the engines give the position of an item.
const INDEX_PRECISION: u64 = 64;

/// The largest power of ten, and the inverse of the smallest, that is worked out. Digits are limited likewise.
pub const MAX_EXPONENT: u32 = 1_000;

/// `mantissa` times two to the `exponent`.
#[derive(Clone)]
pub struct Number {
    /// Zero has a sign too.
    is_negative: bool,
    /// Zero, or of exactly `precision` bits.
    mantissa: BigUint,
    exponent: i64,
    precision: u64,
}

pub enum NumberError {
    /// The engines fail too.
    Invalid,
    /// Infinite, or beyond [`MAX_EXPONENT`].
    OutOfRange,
}

type Result<T> = std::result::Result<T, NumberError>;

impl Number {
    pub fn parse(text: &str) -> Result<Self> {
        let text = number_literal(text).ok_or(NumberError::Invalid)?;
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
        let fraction = mantissa.split_once('.').map_or(0, |(_, digits)| digits.len());
        let exponent = exponent.parse::<i64>().map_err(|_| NumberError::Invalid)? - fraction as i64;
        let digits = mantissa.replace(['-', '.'], "");
        if exponent.unsigned_abs().max(digits.len() as u64) > 2 * u64::from(MAX_EXPONENT) {
            return Err(NumberError::OutOfRange);
        }
        let digits: BigUint = digits.parse().map_err(|_| NumberError::Invalid)?;
        let [above, below] = [exponent, -exponent].map(|exponent| power_of_ten(exponent.max(0) as u32));
        Self::rounded(text.starts_with('-'), digits * above, &below, 0, PRECISION)
    }

    pub fn of_index(index: usize) -> Self {
        let shift = INDEX_PRECISION - BigUint::from(index).bits();
        let mantissa = BigUint::from(index) << shift;
        Self { is_negative: false, mantissa, exponent: -(shift as i64), precision: INDEX_PRECISION }
    }

    /// The position that it stands for, if it is a whole number and not negative.
    pub fn to_index(&self) -> Option<usize> {
        usize::try_from(self.truncated()).ok().filter(|_| self.is_whole())
    }

    pub fn negated(self) -> Self {
        Self { is_negative: !self.is_negative, ..self }
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        let (first, second, _) = self.aligned(other);
        first.cmp(&second)
    }

    /// The engines compare fractions by their digits, which tell precisions apart where the values do not.
    pub fn equals(&self, other: &Self) -> bool {
        if self.precision == other.precision || self.is_whole() || other.is_whole() {
            return self.compare(other) == Ordering::Equal;
        }
        self.to_string() == other.to_string()
    }

    pub fn calculate(&self, operator: Arithmetic, other: &Self) -> Result<Self> {
        let precision = self.precision.max(other.precision);
        match operator {
            Arithmetic::Add => self.sum(other, precision),
            Arithmetic::Subtract => self.sum(&other.clone().negated(), precision),
            Arithmetic::Multiply => {
                // A product keeps as many bits as it needs, up to the full precision.
                let product = self.product(other, PRECISION)?;
                let needed = product.mantissa.bits() - product.mantissa.trailing_zeros().unwrap_or(0);
                product.with_precision(precision.max(needed))
            }
            Arithmetic::Divide if other.is_zero() => {
                Err(if self.is_zero() { NumberError::Invalid } else { NumberError::OutOfRange })
            }
            Arithmetic::Divide => {
                let (is_negative, exponent) = (self.is_negative != other.is_negative, self.exponent - other.exponent);
                Self::rounded(is_negative, self.mantissa.clone(), &other.mantissa, exponent, precision)
            }
            Arithmetic::Remainder if other.is_zero() => Ok(self.clone()),
            Arithmetic::Remainder => {
                let (sign, times) = self.calculate(Arithmetic::Divide, other)?.truncated().into_parts();
                let times = Self::rounded(sign == Sign::Minus, times, &1_u8.into(), 0, self.precision)?;
                self.sum(&other.product(&times, self.precision)?.negated(), self.precision)
            }
        }
    }

    fn sum(&self, other: &Self, precision: u64) -> Result<Self> {
        let (first, second, exponent) = self.aligned(other);
        let (sign, total) = (first + second).into_parts();
        let is_negative = sign == Sign::Minus || (self.is_negative && other.is_negative);
        Self::rounded(is_negative, total, &1_u8.into(), exponent, precision)
    }

    fn product(&self, other: &Self, precision: u64) -> Result<Self> {
        let (is_negative, exponent) = (self.is_negative != other.is_negative, self.exponent + other.exponent);
        Self::rounded(is_negative, &self.mantissa * &other.mantissa, &1_u8.into(), exponent, precision)
    }

    fn with_precision(self, precision: u64) -> Result<Self> {
        Self::rounded(self.is_negative, self.mantissa, &1_u8.into(), self.exponent, precision)
    }

    /// The number nearest to `above / below` times two to the `exponent`.
    fn rounded(is_negative: bool, above: BigUint, below: &BigUint, exponent: i64, precision: u64) -> Result<Self> {
        if above.bits() == 0 {
            return Ok(Self { is_negative, mantissa: above, exponent: 0, precision });
        }
        let shift = (precision + 2 + below.bits()).saturating_sub(above.bits());
        let above = above << shift;
        let quotient = &above / below;
        let mut dropped = quotient.bits() - precision;
        let is_tie = quotient.trailing_zeros() == Some(dropped - 1) && &quotient * below == above;
        let mut mantissa = &quotient >> dropped;
        if quotient.bit(dropped - 1) && (!is_tie || mantissa.bit(0)) {
            mantissa += 1_u8;
        }
        if mantissa.bits() > precision {
            (mantissa, dropped) = (mantissa >> 1_u8, dropped + 1);
        }
        let exponent = exponent - shift as i64 + dropped as i64;
        // Three decimal digits are a little less than ten bits.
        if (exponent + precision as i64).unsigned_abs() > u64::from(MAX_EXPONENT) * 10 / 3 {
            return Err(NumberError::OutOfRange);
        }
        Ok(Self { is_negative, mantissa, exponent, precision })
    }

    fn is_zero(&self) -> bool {
        self.mantissa.bits() == 0
    }

    fn is_whole(&self) -> bool {
        self.mantissa.trailing_zeros().is_none_or(|zeros| zeros as i64 + self.exponent >= 0)
    }

    fn truncated(&self) -> BigInt {
        self.signed((&self.mantissa << self.exponent.max(0)) >> (-self.exponent).max(0))
    }

    fn signed(&self, magnitude: BigUint) -> BigInt {
        BigInt::from_biguint(if self.is_negative { Sign::Minus } else { Sign::Plus }, magnitude)
    }

    /// Both as integers, and the exponent that they then share.
    fn aligned(&self, other: &Self) -> (BigInt, BigInt, i64) {
        let exponent = self.exponent.min(other.exponent);
        let [first, second] = [self, other].map(|it| it.signed(&it.mantissa << (it.exponent - exponent)));
        (first, second, exponent)
    }
}

/// The fewest digits that are read as this number again, without an exponent.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.is_negative { "-" } else { "" };
        if self.is_zero() {
            return write!(f, "{sign}0");
        }
        // In units of the last of `decimals` places, the number and half the way to its neighbours are whole.
        let decimals = (1 - self.exponent).max(0) as usize;
        let reach = BigUint::from(5_u8).pow(decimals as u32) << (self.exponent - 1).max(0);
        let exact = (&self.mantissa << 1_u8) * &reach;
        let is_near = |distance: &BigUint| *distance < reach || (*distance == reach && !self.mantissa.bit(0));

        let mut unit = power_of_ten(exact.to_string().len() as u32 - 1);
        let shortest = loop {
            let down = &exact % &unit;
            let up = &unit - &down;
            let prefers_up = up < down || (up == down && (&exact / &unit).bit(0));
            match (is_near(&down), is_near(&up)) {
                (true, true) if prefers_up => break exact + up,
                (true, _) => break exact - down,
                (false, true) => break exact + up,
                (false, false) => unit /= 10_u8,
            }
        };
        let digits = format!("{:0>1$}", shortest.to_string(), decimals + 1);
        let (whole, fraction) = digits.split_at(digits.len() - decimals);
        let fraction = fraction.trim_end_matches('0');
        write!(f, "{sign}{whole}{}{fraction}", if fraction.is_empty() { "" } else { "." })
    }
}

fn power_of_ten(exponent: u32) -> BigUint {
    BigUint::from(10_u8).pow(exponent)
}
