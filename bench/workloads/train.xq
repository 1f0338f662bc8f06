(: What each customer spent. :)
for $order in /orders/order
group by $customer := string($order/@customer)
let $spent := sum($order/item/(@price * @count))
order by $spent descending, $customer
return <customer name="{$customer}" orders="{count($order)}">{$spent}</customer>
