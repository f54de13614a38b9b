//! The proxy and `audit` under real Pulumi.

mod audit;
mod founding;
mod guard;
mod kubernetes;
mod launch;
mod moves;
mod names;
mod native;
mod postgres;
mod rules;
mod served;
mod stack;
mod wrapped;

/// Makes a test of each function.
macro_rules! under_pulumi {
    ($(fn $name:ident() $body:block)*) => {$(
        #[test]
        #[ignore = "needs Pulumi: run scripts/engine-tests"]
        fn $name() $body
    )*};
}
pub(crate) use under_pulumi;
