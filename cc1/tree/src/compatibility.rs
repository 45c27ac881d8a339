//! Compatible and composite types (C17 6.2.7).

use crate::*;

impl Types {
    pub fn compatible(&self, left: Type, right: Type) -> bool {
        let same_qualifiers = left.qualifiers() == right.qualifiers() || self.is_error(left) || self.is_error(right);
        same_qualifiers && self.compatible_unqualified(left, right)
    }

    /// Disregards the qualifiers at the top, which for an array are its elements'.
    pub fn compatible_unqualified(&self, left: Type, right: Type) -> bool {
        use TypeKind::*;
        if self.canonical(left) == self.canonical(right) {
            return true;
        }
        match (self.kind(left), self.kind(right)) {
            (Error, _) | (_, Error) => true,
            (Enum(_), Enum(_)) => false,
            (Enum(id), _) => self.enums[id].underlying == Some(self.canonical(right)),
            (_, Enum(_)) => self.compatible_unqualified(right, left),
            (Pointer(left), Pointer(right)) => self.compatible(left, right),
            (Array(_, ArrayLength::Fixed(left)), Array(_, ArrayLength::Fixed(right))) if left != right => false,
            (Array(left, _), Array(right, _)) => self.compatible_unqualified(left, right),
            (Function(left), Function(right)) => self.prototypes_agree(&self.prototypes[left], &self.prototypes[right]),
            (Record(left), Record(right)) => {
                self.records[left].twin.unwrap_or(left) == self.records[right].twin.unwrap_or(right)
            }
            _ => false,
        }
    }

    /// Whether two compatible types are the same type.
    pub fn same(&self, left: Type, right: Type) -> bool {
        use TypeKind::*;
        match (self.kind(left), self.kind(right)) {
            _ if self.canonical(left) == self.canonical(right) => true,
            (Pointer(left), Pointer(right)) => self.same(left, right),
            (Array(left, length), Array(right, other_length)) => {
                let varies = |length| matches!(length, ArrayLength::Variable(_) | ArrayLength::Unspecified);
                (length == other_length || varies(length) && varies(other_length)) && self.same(left, right)
            }
            (Function(left), Function(right)) => {
                let (left, right) = (&self.prototypes[left], &self.prototypes[right]);
                let mut params = left.params.iter().flatten().zip(right.params.iter().flatten());
                self.same(left.result, right.result)
                    && left.params.is_some() == right.params.is_some()
                    && params.all(|(&left, &right)| self.same(left, right))
            }
            _ => false,
        }
    }

    fn prototypes_agree(&self, left: &PrototypeData, right: &PrototypeData) -> bool {
        if left.is_ms_abi != right.is_ms_abi || !self.compatible(left.result, right.result) {
            return false;
        }
        match (&left.params, &right.params) {
            (None, None) => true,
            (Some(params), None) | (None, Some(params)) => {
                !left.is_variadic && !right.is_variadic && params.iter().all(|&param| self.promotes_to_itself(param))
            }
            (Some(lefts), Some(rights)) => {
                left.is_variadic == right.is_variadic
                    && lefts.len() == rights.len()
                    && lefts.iter().zip(rights).all(|(&left, &right)| {
                        self.compatible(left, right) || self.stands_for(left, right) || self.stands_for(right, left)
                    })
            }
        }
    }

    /// A transparent union parameter agrees with each of its members.
    fn stands_for(&self, union: Type, member: Type) -> bool {
        self.record(union).is_some_and(|record| {
            (record.is_transparent || record.is_union && record.tag.is_none())
                && self.size(union) == self.size(member)
                && record.fields.iter().any(|field| self.compatible_unqualified(field.ty, member))
        })
    }

    /// The type after the integer promotions.
    pub fn promoted(&self, ty: Type) -> Type {
        let underlying = self.underlying(ty);
        match self.kind(underlying) {
            TypeKind::Bool | TypeKind::Char { .. } => Type::INT,
            TypeKind::Integer { rank, .. } if rank < IntegerRank::Int => Type::INT,
            _ if matches!(self.kind(ty), TypeKind::Enum(_)) => underlying,
            _ => ty.unqualified(),
        }
    }

    /// The type after the default argument promotions.
    pub fn promoted_argument(&self, ty: Type) -> Type {
        if self.canonical(ty) == Type::FLOAT { Type::DOUBLE } else { self.promoted(ty) }
    }

    pub fn promotes_to_itself(&self, ty: Type) -> bool {
        self.canonical(self.promoted_argument(ty)) == self.underlying(ty)
    }

    /// The composite of two compatible types, with the qualifiers and the name of `left`.
    pub fn composite(&mut self, left: Type, right: Type) -> Type {
        use TypeKind::*;
        if self.canonical(left) == self.canonical(right) {
            return left;
        }
        let merged = match (self.kind(left), self.kind(right)) {
            (Error, _) => right,
            (Pointer(target), Pointer(other)) => match self.composite(target, other) {
                merged if merged == target => left,
                merged => self.pointer_to(merged),
            },
            (Array(element, length), Array(other_element, other_length)) => {
                let merged_length = match (length, other_length) {
                    (ArrayLength::Fixed(_), _) => length,
                    (ArrayLength::Unknown, _) | (_, ArrayLength::Fixed(_)) => other_length,
                    (ArrayLength::Unspecified, ArrayLength::Variable(_)) => other_length,
                    _ => length,
                };
                match self.composite(element, other_element) {
                    merged if (merged, merged_length) == (element, length) => left,
                    merged => self.array_of(merged, merged_length),
                }
            }
            (Function(left), Function(right)) => self.composite_function(left, right),
            _ => left,
        };
        merged.unqualified().with(left.qualifiers())
    }

    fn composite_function(&mut self, left: Prototype, right: Prototype) -> Type {
        let (mut merged, other) = (self.prototypes[left].clone(), self.prototypes[right].clone());
        merged.result = self.composite(merged.result, other.result);
        match (&mut merged.params, other.params) {
            (Some(params), Some(others)) => {
                for (param, other) in params.iter_mut().zip(others) {
                    *param = if self.stands_for(*param, other) { other } else { self.composite(*param, other) };
                }
            }
            (params @ None, others) => *params = others,
            (Some(_), None) => {}
        }
        self.function(merged)
    }

    /// The common real type of two promoted real types (C17 6.3.1.8).
    pub fn common_real(&self, left: Type, right: Type) -> Type {
        if left == right {
            return left;
        }
        let (left, right) = (self.underlying(left), self.underlying(right));
        let rank = |ty| match self.kind(ty) {
            TypeKind::Integer { rank, .. } => (self.precision(ty), Some(rank)),
            _ => (self.precision(ty), None),
        };
        match (self.kind(left), self.kind(right)) {
            (TypeKind::Float(left_kind), TypeKind::Float(right_kind)) if left_kind < right_kind => right,
            (TypeKind::Float(_), _) => left,
            (_, TypeKind::Float(_)) => right,
            _ => {
                let (low, high) = if rank(left) < rank(right) { (left, right) } else { (right, left) };
                if self.precision(low) < self.precision(high) || self.is_signed(low) {
                    return high;
                }
                rank(high).1.map_or(low, |rank| Type::integer(rank, false))
            }
        }
    }
}
